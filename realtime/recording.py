"""Writes results to a CSV as they come, and what made them to a JSON file beside it."""

import itertools
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import FileIO
from pathlib import Path
from typing import Self

from ..facs import MAX_INTENSITY, VERSION, DamagedInputError, OutputError
from ..facs.files import replacing
from .pipeline import Analyzer
from .results import FrameResult
from .smoothing import Smoother
from .sources import Source
from .table import Table

_FORMAT = "facsline-curves"
_VERSION = 1


def sidecar_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.json")


def recorded_source(path: Path) -> str | None:
    """What the CSV at `path` was made from, if its JSON file says."""
    try:
        return str(json.loads(sidecar_of(path).read_bytes())["source"])
    except (OSError, ValueError, KeyError, TypeError):
        return None


class Recording:
    """A CSV that holds whole frames only, however the run ends.

    Nothing at `path` changes until the first frame's rows are safely on disk.
    """

    def __init__(self, path: Path, analyzer: Analyzer, source: Source, live: bool) -> None:
        self.path = path
        self.earlier: Path | None = None
        """Where a live recording that was at `path` is now. It cannot be made again."""
        self._live = live
        engine, rest = analyzer.engine, analyzer.series(source).rest
        self._table = Table(analyzer.aus, live)
        self._file: FileIO | None = None
        self._bytes_and_frames = (0, 0)
        self._provenance = {
            "format": _FORMAT,
            "version": _VERSION,
            "facsline": VERSION,
            "source": str(source.path.absolute()) if source.path else source.name,
            "model": {
                "sha256": engine.models.sha256,
                "aus": analyzer.aus,
                "scale": [0, MAX_INTENSITY],
                "parts": [
                    {"sha256": part.model.sha256, "aus": part.aus} for part in engine.models.parts
                ],
            },
            "backend": engine.backend,
            "engine": {"precision": engine.precision, "sha256": engine.sha256},
            "smoothing": Smoother.method if analyzer.smooth else "off",
            "baseline": "none",
        }
        self._calibrated_ids: list[int] = []
        if analyzer.profile and rest is not None:
            self._provenance["baseline"] = "profile"
            self._provenance["profile"] = {
                "sha256": analyzer.profile.sha256,
                "rest": dict(zip(analyzer.aus, rest.round(3).tolist(), strict=True)),
                "face_ids": self._calibrated_ids,
            }

    def __enter__(self) -> Self:
        with self._errors():
            for path in (self.path, sidecar_of(self.path)):
                if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
                    raise OutputError(f"{path} is not a writable file. Choose another --out.")
        return self

    def write(self, result: FrameResult) -> None:
        rows = self._table.rows(result)
        known = self._calibrated_ids
        known += [f.face_id for f in result.faces if f.calibrated and f.face_id not in known]
        with self._errors():
            if self._file is None:
                self._start(self._table.header() + rows)
                return
            size, frames = self._bytes_and_frames
            written = 0
            while written < len(rows):
                written += self._file.write(rows[written:])
            self._bytes_and_frames = (size + written, frames + 1)

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if self._file is None:
            return
        size, frames = self._bytes_and_frames
        # Ctrl-C is how a live recording is meant to end.
        complete = error is None or (self._live and isinstance(error, KeyboardInterrupt))
        damage = str(error) if isinstance(error, DamagedInputError) else None
        # The error that ended the run says more than one that it causes here.
        with suppress(OSError) if error else self._errors():
            with self._file:
                self._file.truncate(size)
            with replacing(sidecar_of(self.path)) as partial:
                partial.write_bytes(self._sidecar(complete, frames, damage))

    def _start(self, content: bytes) -> None:
        with replacing(self.path) as table, replacing(sidecar_of(self.path)) as sidecar:
            table.write_bytes(content)
            sidecar.write_bytes(self._sidecar(False, None, None))
            if self._live and self.path.is_file():
                self.earlier = _move_aside(self.path)
        self._bytes_and_frames = (len(content), 1)
        self._file = FileIO(self.path, "a")

    def _sidecar(self, complete: bool, frames: int | None, damage: str | None) -> bytes:
        ending = {"complete": complete, "frames": frames, "damage": damage}
        return json.dumps(self._provenance | ending, indent=2).encode() + b"\n"

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise OutputError(
                f"Cannot write {self.path}: {error.strerror}. "
                "Choose a folder that exists, is writable and has room."
            ) from error


def _move_aside(path: Path) -> Path:
    """Rename a CSV and its JSON file. A link stays, and the file behind it moves."""
    table, sidecar = (p.resolve() if p.is_symlink() else p for p in (path, sidecar_of(path)))
    names = (table.with_stem(f"{table.stem}.{n}") for n in itertools.count(1))
    kept = next(name for name in names if not (name.exists() or sidecar_of(name).exists()))
    table.rename(kept)
    if sidecar.exists():
        sidecar.rename(sidecar_of(kept))
    return kept
