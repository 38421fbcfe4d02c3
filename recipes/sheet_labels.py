"""Reads labels that a model gave by looking at contact sheets. docs/checks.md has the code."""

import csv
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from facsline.facs import AU_NAMES

_HIDDEN = {
    "B": (1, 2, 4),
    "E": (5, 6, 7, 45),
    "M": (10, 12, 14, 15, 17, 18, 20, 23, 24, 25, 26, 28),
}
_NUMBERS = (1, 2, 4, 5, 6, 7, 9, 10, 12, 14, 15, 17, 18, 20, 23, 24, 25, 26, 28, 45)
"""The AUs that were coded."""
_SHIPPED = [_NUMBERS.index(int(au[2:])) for au in AU_NAMES]


def parse_codes(codes: str) -> NDArray[np.float32]:
    """Each AU's intensity from text such as "E 12:3 25:?". NaN is hidden or unsure."""
    levels = np.zeros(len(_NUMBERS), np.float32)
    for code in sorted(codes.split(), key=lambda code: ":" in code):
        if code == "X":
            levels[:] = np.nan
        elif code in _HIDDEN:
            levels[np.isin(_NUMBERS, _HIDDEN[code])] = np.nan
        elif code != "0":
            number, level = code.split(":")
            levels[_NUMBERS.index(int(number))] = np.nan if level == "?" else int(level)
    return levels[_SHIPPED]


def read_labels(path: Path, column: str = "codes") -> dict[str, NDArray[np.float32]]:
    """By the table's `image` column."""
    with path.open(newline="") as file:
        return {row["image"]: parse_codes(row[column]) for row in csv.DictReader(file)}
