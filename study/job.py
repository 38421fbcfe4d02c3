"""What is to be done with one input, and whether it has been done already."""

import hashlib
import json
import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..facs.files import check_readable, replacing, writing
from ..facs.finder import files_under
from ..realtime import Analyzer, load_profile
from ..realtime.provenance import describe, read_sidecar, sidecar_of
from ..realtime.sources import Pictures, Source, Span, Times, as_source

_DECIDING = ("facsline", "version", "source", "model", "backend", "engine", "smoothing")


@dataclass(frozen=True)
class Job:
    path: Path
    output: Path
    format: str = "csv"
    span: Times | None = None
    profile: Path | None = None
    neutral: Times | None = None
    """A span of this input to take the neutral face from."""
    one_person: bool = False
    fps: float | None = None
    """Of a folder of numbered pictures."""
    overlay: Path | None = None
    labels: dict[str, str] = field(default_factory=dict)

    @property
    def files(self) -> list[Path]:
        """Those that it writes."""
        return [self.output, sidecar_of(self.output), *filter(None, [self.overlay])]

    def absolute(self) -> Job:
        """The same job, for a process that works in another folder."""
        paths = {
            name: path.absolute() for name, path in vars(self).items() if isinstance(path, Path)
        }
        return replace(self, **paths)  # type: ignore[arg-type]

    def whole_source(self) -> Source:
        if self.fps and os.path.isdir(self.path):
            return Pictures.in_folder(self.path, self.fps)
        check_readable(self.path)
        return as_source(self.path)

    def source(self) -> Source:
        return Span(self.whole_source(), self.span) if self.span else self.whole_source()

    def settings(self) -> dict[str, Any]:
        """All that decides the curves, besides the analyzer."""
        folder = self.path.is_dir()
        paths = filter(Path.exists, files_under(self.path)) if folder else [self.path]
        files = [path.stat() for path in paths]
        return {
            "input_bytes": sum(file.st_size for file in files),
            "input_modified_s": int(max((file.st_mtime for file in files), default=0)),
            "format": self.format,
            "span": self.span and [*self.span],
            "profile": self.profile and load_profile(self.profile).sha256,
            "neutral": self.neutral and [*self.neutral],
            "one_person": self.one_person,
            "fps": self.fps if folder else None,
        }

    def is_finished(self, analyzer: Analyzer) -> bool:
        """Whether the output is whole, unchanged, and what this job would make."""
        made = read_sidecar(self.output)
        try:
            return bool(made.get("complete")) and self._matches(made, analyzer)
        except OSError:
            return False

    def _matches(self, made: dict[str, Any], analyzer: Analyzer) -> bool:
        wanted = describe(analyzer, [analyzer.series(self.whole_source())])
        overlay = self.overlay and str(self.overlay.absolute())
        return (
            all(made.get(key) == wanted[key] for key in _DECIDING)
            and made.get("settings") == self.settings()
            and (not self.overlay or (made.get("overlay") == overlay and self.overlay.is_file()))
            and made.get("sha256") == _digest(self.output)
        )

    def seal(self, made: dict[str, Any]) -> None:
        """Write the output's JSON file, with what only a finished job may record."""
        with writing(self.output):
            content = made | {"manifest": self.labels, "sha256": _digest(self.output)}
            if content != read_sidecar(self.output):
                with replacing(sidecar_of(self.output)) as partial:
                    partial.write_text(json.dumps(content, indent=2) + "\n")


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
