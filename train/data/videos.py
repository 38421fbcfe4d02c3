"""The videos that labels name, and whom each shows."""

from dataclasses import dataclass
from pathlib import Path

from ...facs import Problem
from ...facs.finder import Finder, plain_name
from .labels import Clip


@dataclass(frozen=True)
class Videos:
    finder: Finder
    named: dict[Path, tuple[Clip, str]]
    """Each video so far, and the place that first named it."""

    def clip(self, names: list[str], beside: Path, subject: str, place: str) -> Clip:
        """The first of `names` that is found, looking first in the folder of the labels."""
        path = next(filter(None, (self.finder.find(name, beside) for name in names)), None)
        if path is None:
            raise Problem(
                f'the video "{names[0]}" is not in {self.finder.folder}. '
                "Copy it there, or correct the name."
            )
        own = Clip(path, plain_name(subject))
        clip, first = self.named.setdefault(path.resolve(), (own, place))
        if clip.subject != own.subject:
            raise Problem(
                f"{path.name} is of subject {subject} here, and of {clip.subject} in {first}. "
                "Give a video one subject."
            )
        return clip
