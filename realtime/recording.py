"""Writes results to a file as they come, and what made them to a JSON file beside it."""

import itertools
import json
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from io import FileIO
from pathlib import Path
from typing import Any, Self

from ..facs import DamagedInputError, OutputError
from ..facs.files import replacing, writing
from .provenance import sidecar_of
from .results import FrameResult
from .table import Layout


class Recording:
    """A table that holds whole frames only, however the run ends.

    Nothing at `path` changes until the first frame's rows are safely on disk.
    """

    def __init__(
        self,
        path: Path,
        layout: Layout,
        provenance: Callable[[], dict[str, Any]],
        live: bool,
        shown_as: Path | None = None,
    ) -> None:
        """`shown_as` is its name in errors, where `path` is only a stage on its way."""
        self.path, self._name = path, shown_as or path
        self.earlier: Path | None = None
        """Where a live recording that was at `path` is now. It cannot be made again."""
        self._layout, self._provenance, self._live = layout, provenance, live
        self._file: FileIO | None = None
        self._bytes_and_frames = (0, 0)
        self._sidecar_lock = threading.Lock()

    def __enter__(self) -> Self:
        check_writable(self.path)
        return self

    def write(self, result: FrameResult) -> None:
        rows = self._layout.rows(result)
        with writing(self._name):
            if self._file is None:
                self._start(self._layout.header() + rows)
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
        with suppress(OSError) if error else writing(self._name):
            with self._file:
                self._file.truncate(size)
            with self._sidecar_lock, replacing(sidecar_of(self.path)) as partial:
                partial.write_bytes(self._sidecar(complete, frames, damage))

    def update_sidecar(self) -> None:
        """For news that must outlive a crash. Any thread may call it."""
        with self._sidecar_lock, writing(self._name):
            if self._file and not self._file.closed:
                with replacing(sidecar_of(self.path)) as partial:
                    partial.write_bytes(self._sidecar(False, None, None))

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
        return json.dumps(self._provenance() | ending, indent=2).encode() + b"\n"


def check_writable(table: Path) -> None:
    with writing(table):
        for path in (table, sidecar_of(table)):
            if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
                raise OutputError(f"{path} is not a writable file. Choose another --out.")


def _move_aside(path: Path) -> Path:
    """Rename a CSV and its JSON file. A link stays, and the file behind it moves."""
    table, sidecar = (p.resolve() if p.is_symlink() else p for p in (path, sidecar_of(path)))
    names = (table.with_stem(f"{table.stem}.{n}") for n in itertools.count(1))
    kept = next(name for name in names if not (name.exists() or sidecar_of(name).exists()))
    table.rename(kept)
    if sidecar.exists():
        sidecar.rename(sidecar_of(kept))
    return kept
