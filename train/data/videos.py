"""Finds the video that a table or an ELAN file names."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path, PureWindowsPath

from ...realtime.sources import VIDEO_SUFFIXES
from .labels import Clip, Problem, plain_name


class Videos:
    """The videos under a folder, and whom each shows."""

    def __init__(self, folder: Path, files: Iterable[Path]) -> None:
        self._folder = folder
        self._by_name: defaultdict[str, list[Path]] = defaultdict(list)
        for path in files:
            if path.suffix.lower() in VIDEO_SUFFIXES:
                for name in (path.name, path.stem):
                    self._by_name[plain_name(name)].append(path)
        self._clips: dict[Path, tuple[Clip, str]] = {}

    def clip(self, names: list[str], beside: Path, subject: str, place: str) -> Clip:
        """The first of `names` that is found, looking first in the folder of the labels."""
        path = next(filter(None, (self._find(name, beside) for name in names)), None)
        if path is None:
            raise Problem(
                f'the video "{names[0]}" is not in {self._folder}. '
                "Copy it there, or correct the name."
            )
        named = Clip(path, plain_name(subject))
        clip, first = self._clips.setdefault(path.resolve(), (named, place))
        if clip.subject != named.subject:
            raise Problem(
                f"{path.name} is of subject {subject} here, and of {clip.subject} in {first}. "
                "Give a video one subject."
            )
        return clip

    def _find(self, name: str, beside: Path) -> Path | None:
        # A Windows path takes either slash.
        written = PureWindowsPath(name)
        exact = beside / written.as_posix()
        try:
            if exact.is_file():
                return exact
        except OSError:
            return None
        found = [
            path
            for path in self._by_name[plain_name(written.name)]
            # A path from another computer has more folders than ours, and a bare name fewer.
            if all(
                plain_name(theirs) == plain_name(ours)
                for theirs, ours in zip(
                    written.parent.parts[::-1],
                    path.relative_to(self._folder).parent.parts[::-1],
                    strict=False,
                )
            )
        ]
        if len(found) > 1:
            raise Problem(f'"{name}" could be {found[0]} or {found[1]}. Write its whole path.')
        return found[0] if found else None
