"""What made a table of curves, as the JSON file beside it records."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..facs import MAX_INTENSITY, VERSION
from .pipeline import Analyzer
from .series import Series
from .smoothing import Smoother
from .sources import Source

FORMAT = "facsline-curves"
FORMAT_VERSION = 1


def sidecar_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.json")


def read_sidecar(path: Path) -> dict[str, Any]:
    """What the table at `path` was made from, or nothing if its JSON file does not say."""
    try:
        content = json.loads(sidecar_of(path).read_bytes())
        return dict(content) if content["format"] == FORMAT else {}
    except OSError, ValueError, KeyError, TypeError, RecursionError:
        return {}


def describe(analyzer: Analyzer, series: Sequence[Series]) -> dict[str, Any]:
    """Several sources share their settings, and the first one's baseline stands for all."""
    engine, first = analyzer.engine, series[0]
    sources = [_place(each.source) for each in series]
    parts = [{"sha256": part.model.sha256, "aus": [*part.aus]} for part in engine.models.parts]
    content = {
        "format": FORMAT,
        "version": FORMAT_VERSION,
        "facsline": VERSION,
        "source": sources if len(sources) > 1 else sources[0],
        "model": {
            "sha256": engine.models.sha256,
            "aus": [*analyzer.aus],
            "scale": [0, MAX_INTENSITY],
            "parts": parts,
        },
        "backend": engine.backend,
        "engine": {"precision": engine.precision, "sha256": engine.sha256},
        "smoothing": Smoother.method if analyzer.smooth else "off",
        "baseline": "profile" if first.profile else "none",
    }
    if first.profile:
        content["profile"] = {
            "sha256": first.profile.sha256,
            "rest": by_au(analyzer.aus, first.profile_rest),
            "face_ids": [*first.calibrated_ids],
        }
    return content


def by_au(aus: Sequence[str], levels: Sequence[float]) -> dict[str, float]:
    return {au: round(level, 3) for au, level in zip(aus, levels, strict=True)}


def _place(source: Source) -> str:
    return str(source.path.absolute()) if source.path else source.name
