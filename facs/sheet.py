"""Reads a table as spreadsheets save it, whatever lies above its header or separates its cells."""

import csv
import io
import itertools
import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from charset_normalizer import from_bytes
from python_calamine import CalamineError, CalamineWorkbook

from .clock import clock_seconds
from .errors import InputError, Problem
from .files import check_readable

_WORKBOOK_SUFFIXES = {".ods", ".xls", ".xlsm", ".xlsx"}
TABLE_SUFFIXES = {".csv", ".tsv", ".txt", *_WORKBOOK_SUFFIXES}

_EMPTY = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-"}
_ROWS_ABOVE_HEADER = 100
_GROUPED = re.compile(r"[1-9][0-9]{0,2}([,. '\u2019\u00a0\u202f])[0-9]{3}(\1[0-9]{3})*")
"""A whole number, if its mark sets off thousands."""
_GROUPED_DECIMAL = re.compile(rf"{_GROUPED.pattern}(?P<mark>[.,])[0-9]+")
_DECIMAL_COMMA = re.compile(
    r"(?<![^\t;|\"\n])(0,[0-9]+|[0-9]+,([0-9]{1,2}|[0-9]{4,}))(?![^\t;|\"\r\n])"
)
"""A cell whose comma cannot be one between thousands."""

Row = tuple[int, list[str]]
"""Its number as a spreadsheet shows it, and its cells."""


@dataclass(frozen=True)
class Sheet:
    name: str
    header: Row
    rows: Iterator[Row]
    """Those below the header that hold something. They can be read once."""
    decimal_comma: bool
    """Whether the file shows that its commas are decimal marks."""

    def place(self, row_number: int) -> str:
        return f"{self.name}, row {row_number}"

    def number(self, cell: str) -> float | None:
        if not self.decimal_comma and "," in cell and _GROUPED.fullmatch(cell):
            raise Problem(f'"{cell}" can be read in two ways. Write it without a comma.')
        if (grouped := _GROUPED_DECIMAL.fullmatch(cell)) and grouped[1] != grouped["mark"]:
            cell = cell.replace(grouped[1], "")
        try:
            value = float(
                unicodedata.normalize("NFKC", cell).replace(",", ".").replace("\u2212", "-")
            )
        except ValueError:
            return None
        return value if math.isfinite(value) and "_" not in cell else None

    def seconds(self, cell: str, in_ms: bool = False) -> float:
        if (seconds := clock_seconds(cell)) is not None:
            return seconds
        time = self.number(cell.removesuffix("ms" if in_ms else "s").strip())
        if time is None or time < 0:
            raise Problem(f'"{cell}" is not a time. Write seconds from the start, or mm:ss.ss.')
        return time / 1000 if in_ms else time

    def fitted(self, cells: list[str]) -> list[str]:
        """A cell for each heading."""
        width = len(self.header[1])
        if any(cells[width:]):
            raise Problem("it has more cells than the header. Put quotes around any with a comma.")
        return cells[:width] + [""] * (width - len(cells))

    def whole_number(self, cell: str) -> int | None:
        if grouped := _GROUPED.fullmatch(cell):
            if cell.endswith(",000" if self.decimal_comma else ".000"):
                raise Problem(f'"{cell}" can be read in two ways. Write it in digits alone.')
            cell = cell.replace(grouped[1], "")
        value = self.number(cell)
        return int(value) if value is not None and value.is_integer() else None


def read_sheets(
    path: Path, is_header: Callable[[list[str]], object], max_mb: int = 200
) -> list[Sheet]:
    """The tables in a file that have such a header: one at most, except in a workbook."""
    check_readable(path)
    if path.stat().st_size > max_mb * 10**6:
        raise InputError(f"{path} is over {max_mb:,} MB, the limit. Split the table.")
    sheets = []
    for name, cells, decimal_comma in _readings(path):
        rows = _rows(name, cells)
        top = itertools.islice(rows, _ROWS_ABOVE_HEADER)
        if header := next((row for row in top if is_header(row[1])), None):
            below = (row for row in rows if not is_header(row[1]))
            sheets.append(Sheet(name, header, below, decimal_comma))
    return sheets


def _readings(path: Path) -> Iterator[tuple[str, Iterable[Iterable[object]], bool]]:
    """Each sheet of a workbook, or a text file split by each separator."""
    if path.suffix.lower() in _WORKBOOK_SUFFIXES:
        try:
            with CalamineWorkbook.from_path(path) as book:
                for name in book.sheet_names:
                    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
                    cells = sheet.to_python(skip_empty_area=False)
                    yield f"{path}, sheet {name}", cells, False
        except CalamineError as error:
            raise InputError(f"{path} is damaged or has a password. Save it as CSV.") from error
        return
    text = str(from_bytes(path.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"]).best())
    for separator in ",;\t|":
        lines = io.StringIO(text, newline="")
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        yield str(path), reader, separator == ";" or bool(_DECIMAL_COMMA.search(text))


def _rows(name: str, table: Iterable[Iterable[object]]) -> Iterator[Row]:
    number = 0
    try:
        for number, row in enumerate(table, 1):
            cells = [_text(cell) for cell in row]
            if any(cells):
                yield number, cells
    except csv.Error as error:
        raise InputError(
            f"{name}, row {number + 1}: a quote is never closed. Remove it."
        ) from error


def _text(cell: object) -> str:
    if isinstance(cell, float):
        # Never with three decimals, which would read like thousands.
        return str(int(cell)) if cell.is_integer() else f"{cell:.6f}"
    return str(cell).strip()


def is_empty(cell: str) -> bool:
    return cell.lower() in _EMPTY
