"""The report as one HTML file, which loads nothing."""

import base64
import gzip
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..facs import AU_NAMES
from ..facs.charts import plotly_script
from ..realtime.table import Cell
from .curves import Curves
from .tables import Findings, Row
from .templates import template_beside
from .thresholds import Thresholds

_MAX_POINTS = 1_500_000
"""Rows in all the page's curves: 14 hours of one face, in about 15 MB."""
_MAX_EVENTS, _MAX_GAPS = 50_000, 2000
_STEPS_A_LEVEL = 50


class Page:
    """Takes one video at a time, so that a study's curves are never all in memory."""

    def __init__(self, thresholds: Thresholds) -> None:
        self._thresholds = thresholds
        self._videos: list[dict[str, object]] = []
        self._points = self._events = 0

    def add(self, curves: Curves, aus: Sequence[str], found: Findings) -> None:
        self._points += len(curves.frame)
        self._events += len(found.events)
        drawn = not self._videos or self._points <= _MAX_POINTS
        listed = not self._videos or self._events <= _MAX_EVENTS
        gaps = curves.unread_spans
        self._videos.append(
            {
                "name": found.name,
                "labels": found.labels,
                "madeBy": found.made_by,
                "spanS": [curves.time_s[0], curves.time_s[0] + curves.length_s],
                "frames": len(curves.first_rows),
                "readShare": curves.read_share,
                "rows": {
                    s: int((curves.status == s).sum()) for s in np.unique(curves.status).tolist()
                },
                "gapCount": len(gaps),
                "gaps": sorted(gaps, key=lambda gap: gap[0] - gap[1])[:_MAX_GAPS],
                "aus": {au: AU_NAMES.get(au, "") for au in aus},
                "faceCount": len(curves.faces),
                "faces": [_packed(curves, face, aus) for face in curves.faces] if drawn else None,
                "summary": _compact(found.summary),
                "events": _compact(found.events) if listed else None,
            }
        )

    def render(self, title: str, problems: Sequence[str]) -> bytes:
        here = Path(__file__)
        return (
            template_beside(__file__)
            .render(
                title=title,
                problems=problems,
                thresholds=self._thresholds,
                data={
                    "videos": self._videos,
                    "active": self._thresholds.active,
                    "steps": _STEPS_A_LEVEL,
                },
                scripts=[
                    path.read_text("utf-8") for path in (plotly_script(), here.with_suffix(".js"))
                ],
            )
            .encode(errors="backslashreplace")
        )


def _packed(curves: Curves, face_id: int, aus: Sequence[str]) -> dict[str, object]:
    """Gzipped: each frame's time as float32, whether it follows a gap, then each AU's bytes."""
    rows = curves.read_rows(face_id)
    levels = curves.levels[rows][:, [curves.aus.index(au) for au in aus]]
    parts = [
        curves.time_s[rows].astype("<f4"),
        np.r_[True, curves.gaps(rows) > 0][: len(rows)].astype(np.uint8),
        np.rint(levels.T * _STEPS_A_LEVEL).astype(np.uint8),
    ]
    content = gzip.compress(b"".join(part.tobytes() for part in parts), 6, mtime=0)
    return {"id": face_id, "count": len(rows), "packed": base64.b64encode(content).decode()}


def _compact(rows: Sequence[Row]) -> dict[str, list[Cell]]:
    """By column."""
    return {
        name: [round(cell, 3) if isinstance(cell := row[name], float) else cell for row in rows]
        for name in (rows[0] if rows else ())
    }
