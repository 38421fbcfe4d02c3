"""The table that `clean` writes: the rows and columns that it read, and what it adds to them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...realtime.table import FORMULA_STARTS, as_csv, path_as_text
from .photos import PhotoTable

_NUMBER = re.compile(r"[+-]?[0-9]*[.,]?[0-9]*(e[+-]?[0-9]+)?", re.IGNORECASE)


@dataclass(frozen=True)
class Cleaned:
    """One AU, for each row."""

    labels: NDArray[np.float64]
    confidence: NDArray[np.float64]
    """NaN where the label was not checked."""


def added_headings(table: PhotoTable, aus: Sequence[str]) -> list[str]:
    taken = {heading.lower() for heading in table.headings}
    status = "face_status" if "status" in taken else "status"
    return [*(f"{au}_{what}" for au in aus for what in ("weak", "confidence")), status]


def cleaned_csv(
    table: PhotoTable, results: Mapping[str, Cleaned], statuses: Sequence[str]
) -> bytes:
    columns = [list(column) for column in zip(*table.rows, strict=True)]
    image = table.columns["image"]
    columns[image] = list(map(path_as_text, columns[image]))
    for au, result in results.items():
        weak = [cell.replace(",", ".") for cell in columns[table.columns[au]]]
        before, after = table.labels[au].tolist(), result.labels.tolist()
        # A changed label is written as the table writes that value elsewhere, such as "yes".
        spellings = dict(zip(before, weak, strict=True))
        columns[table.columns[au]] = [
            spellings.get(new, f"{new:g}") if abs(new - old) > 0 else cell
            for cell, old, new in zip(weak, before, after, strict=True)
        ]
        columns += [weak, ["" if np.isnan(c) else f"{c:.2f}" for c in result.confidence.tolist()]]
    header = [*table.headings, *added_headings(table, list(results))]
    rows = (header, *zip(*columns, statuses, strict=True))
    return as_csv(list(map(_as_text, row)) for row in rows)


def _as_text(cell: str) -> str:
    """In a form that a spreadsheet does not take for a formula."""
    return f"'{cell}" if cell.startswith(FORMULA_STARTS) and not _NUMBER.fullmatch(cell) else cell
