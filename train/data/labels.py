"""Labels as every format gives them, before they are matched to frames."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path

from ...facs import MAX_INTENSITY, Problem

NOT_CODED = math.nan
NO_SUBJECT = ""
"""Of a photo whose table does not say whom it shows."""
_NOT_CODED_NUMBERS = (9, 999)
_LETTERS = {letter: float(level) for level, letter in enumerate("abcde", 1)}


@dataclass(frozen=True)
class Clip:
    path: Path
    """A video, a folder of pictures, or the first photo of an album."""
    subject: str
    pictures: dict[int, Path] = field(default_factory=dict, compare=False)
    """By frame."""
    fps: float = 0.0
    """Of pictures that make a sequence."""

    @property
    def is_album(self) -> bool:
        """Whether its pictures have nothing to do with each other."""
        return bool(self.pictures) and not self.fps


class Unit(Enum):
    FRAMES = auto()
    """Counted from 0."""
    SECONDS = auto()
    SPANS = auto()
    """Seconds, in pairs: where a span starts, and where what follows it starts."""


@dataclass(frozen=True)
class Coding:
    """One AU's labels for one clip, from one file."""

    clip: Clip
    au: str
    unit: Unit
    positions: Sequence[float]
    intensities: Sequence[float]
    place: Callable[[int], str]
    """The file and row of a label, by its index."""
    published: bool = False
    """From a data set that codes every frame, and whose files its users do not edit."""
    yes_no: bool = False
    """Whether 1 means present, at any intensity."""


def intensity(value: float | str) -> float:
    """0 to 5, from a number or a FACS letter, or NOT_CODED."""
    if isinstance(value, str):
        if value.lower() not in _LETTERS:
            raise Problem(f'"{value}" is not an intensity. Write 0 to 5, or A to E.')
        return _LETTERS[value.lower()]
    if value in _NOT_CODED_NUMBERS:
        return NOT_CODED
    if not 0 <= value <= MAX_INTENSITY:
        raise Problem(
            f"the intensity {value:g} is outside 0 to 5. Correct it, or write 9 for not coded."
        )
    return value
