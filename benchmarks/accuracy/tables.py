"""Prints Markdown tables."""

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

from facsline.facs import AU_NAMES

AUS = list(AU_NAMES)


def print_table(header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    header = list(header)
    for row in (header, ["---"] * len(header), *rows):
        cells = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |".replace("nan", "-"))
    print()


def print_by_au(columns: Mapping[str, NDArray[np.number]]) -> None:
    means = [np.nanmean(c) if c.dtype == float else "" for c in columns.values()]
    print_table(["AU", *columns], [*zip(AUS, *columns.values(), strict=True), ["Mean", *means]])
