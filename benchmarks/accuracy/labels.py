"""The check sets' labels. All are model-labelled; docs/checks.md has the method."""

import csv
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from facsline.train.metrics import Floats
from recipes.sheet_labels import parse_codes, read_labels

_HERE = Path(__file__).parent
_CLEAR_RISE = 2
"""A rise of less is left out: it may or may not be a whole level."""


@dataclass(frozen=True)
class Pairs:
    """Pictures or frames of one face, at rest and at a peak."""

    rests: list[str]
    peaks: list[str]
    rises: Floats
    """(pairs, AUs). NaN is unsure."""

    @property
    def clear_rises(self) -> Floats:
        return np.where((self.rises > 0) & (self.rises < _CLEAR_RISE), np.nan, self.rises)


def fairface_passes() -> tuple[list[str], Floats, Floats]:
    """Each photo's name, and its (photos, AUs) levels in each of two passes."""
    first, second = (read_labels(_HERE / "fairface_val_codes.csv", c) for c in ("first", "second"))
    names = [name.removesuffix(".webp") for name in first]
    return names, np.array([*first.values()], float), np.array([*second.values()], float)


def agreed(first: Floats, second: Floats) -> Floats:
    """The mean level where both passes say present or both say absent, and NaN elsewhere."""
    return np.where((first > 0) == (second > 0), (first + second) / 2, np.nan)


def london_pairs() -> Pairs:
    rises = read_labels(_HERE / "london_rises.csv")
    rests, peaks = ([f"london/{view}/{n}" for n in rises] for view in ("neutral", "smiling"))
    return Pairs(rests, peaks, np.array([*rises.values()], float))


def clip_pairs() -> Pairs:
    """A frame's name is its clip's path and its number."""
    with (_HERE / "clip_episodes.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    rests, peaks = ([f"clips/{row['clip']}/{row[at]}" for row in rows] for at in ("rest", "peak"))
    return Pairs(rests, peaks, np.array([parse_codes(row["codes"]) for row in rows], float))


def head_pairs(work: Path) -> Pairs:
    rises = np.load(work / "head-rises.npy").astype(float)
    rests, peaks = ([f"heads/{n}-{at}" for n in range(len(rises))] for at in ("rest", "peak"))
    return Pairs(rests, peaks, rises)
