"""Reads the curves that `process` and `live` wrote, also after a spreadsheet has saved them."""

import math
import re
from array import array
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ..facs import MAX_INTENSITY, InputError, Problem, au_name
from ..facs.files import check_readable
from ..facs.sheet import Sheet, is_empty, read_sheets
from ..realtime import Status
from ..realtime.provenance import FORMAT_VERSION, read_sidecar
from .curves import NO_FACE_ID, STATUSES, UNREAD, Curves

_MAX_MB = 2000
_NAMES = {"times": "time_s", "timestamp": "time_s", "faceid": "face_id", "boxw": "width"}
_CODES = {status: code for code, status in enumerate((*STATUSES, UNREAD))}


class NotCurvesError(InputError):
    """A table of something else."""


def read_curves(path: Path, name: str) -> list[Curves]:
    """One, or one for each source of a live recording.

    Raises:
        InputError: It cannot be read, or holds a value that facsline cannot have written.
    """
    made_by = read_sidecar(path)
    if made_by.get("version", 1) not in range(FORMAT_VERSION + 1):
        raise InputError(f"{path} is from a later release. Upgrade facsline.")
    parquet = path.suffix.lower() == ".parquet"
    sheets = [_parquet_sheet(path)] if parquet else read_sheets(path, _is_header, _MAX_MB)
    if len(sheets) != 1 or not _is_header(sheets[0].header[1]):
        raise NotCurvesError(
            f"{path} holds {len(sheets) or 'no'} tables of curves. Give what process or live wrote."
        )
    table = _Table(sheets[0])
    by_source = table.read()
    if not by_source:
        raise InputError(f"{path} has no rows. Process its video again.")
    return [
        table.curves(values, f"{name}: {source}" if len(by_source) > 1 else name, made_by)
        for source, values in by_source.items()
    ]


def _column(heading: str) -> str:
    key = re.sub(r"[\W_]", "", heading.lower())
    return (key.startswith("au") and au_name(key.removesuffix("r"))) or _NAMES.get(key, key)


def _is_header(cells: list[str]) -> bool:
    # This is asked of every row, and a row of values has a digit in its first cell.
    if cells[0][:1].isdigit():
        return False
    names = set(map(_column, cells))
    timed = {"frame", "time_s"} <= names and bool(names & {"status", "success"})
    return timed and any(name.startswith("AU") for name in names)


class _Table:
    def __init__(self, sheet: Sheet) -> None:
        self._sheet, names = sheet, [*map(_column, sheet.header[1])]
        self._index = {name: index for index, name in enumerate(names)}
        self._aus = tuple(sorted(name for name in self._index if name.startswith("AU")))
        if twice := [name for name in ("frame", "time_s", *self._aus) if names.count(name) > 1]:
            raise InputError(f"{sheet.name} has two {twice[0]} columns. Rename one.")
        self._au_columns = [self._index[au] for au in self._aus]
        self._openface = "status" not in self._index

    def read(self) -> dict[str, array[float]]:
        """Each source's rows, packed: row number, frame, time, face, status, width and the AUs."""
        by_source: defaultdict[str, array[float]] = defaultdict(lambda: array("d"))
        for number, cells in self._sheet.rows:
            try:
                cells = self._sheet.fitted(cells)
                # A remark, or a total that someone added, has neither.
                if self._cell(cells, "time_s") or self._cell(cells, "status"):
                    by_source[self._cell(cells, "source")].extend([number, *self._values(cells)])
            except Problem as problem:
                raise InputError(f"{self._sheet.place(number)}: {problem}") from None
        return by_source

    def curves(self, packed: array[float], name: str, made_by: dict[str, object]) -> Curves:
        rows = np.array(packed).reshape(-1, 6 + len(self._aus))
        rows = rows[np.lexsort((rows[:, 3], rows[:, 1]))]
        number, frame, time_s, face_id, status, width = rows[:, :6].T
        # OpenFace's format has a column for an AU that no model reads.
        kept = ~np.isnan(rows[:, 6:]).all(axis=0) | (status != _CODES["ok"]).all()
        levels = rows[:, 6:][:, kept]
        same_frame = np.diff(frame) == 0
        faults = {
            "an intensity is outside 0 to 5. Was a decimal mark taken for one of thousands?": (
                (levels < 0) | (levels > MAX_INTENSITY)
            ).any(axis=1),
            "its status is ok, but an intensity is empty.": (
                np.isnan(levels).any(axis=1) & (status == _CODES["ok"])
            ),
            "another row has the same frame and face.": np.r_[
                False, same_frame & (np.diff(face_id) == 0)
            ],
            "its time is before that of an earlier frame.": np.r_[False, np.diff(time_s) < 0],
        }
        for fault, at in faults.items():
            if at.any():
                place = self._sheet.place(int(number[at].min()))
                raise InputError(f"{place}: {fault} Use the file as facsline wrote it.")
        return Curves(
            name,
            tuple(au for au, keep in zip(self._aus, kept, strict=True) if keep),
            frame.astype(np.int64),
            time_s,
            face_id.astype(np.int64),
            np.array([*_CODES])[status.astype(int)],
            width,
            levels,
            made_by,
        )

    def _cell(self, cells: list[str], name: str) -> str:
        return cells[self._index[name]] if name in self._index else ""

    def _values(self, cells: list[str]) -> list[float]:
        status = self._cell(cells, "status").lower().replace(" ", "_")
        if self._openface:
            status = Status.OK.value if self._decimal(self._cell(cells, "success")) == 1 else UNREAD
        if status not in _CODES:
            raise Problem(f'"{status}" is not a status. Use the file as facsline wrote it.')
        face = self._cell(cells, "face_id")
        absent = status == Status.NO_FACE.value or (self._openface and status == UNREAD)
        time_s = self._decimal(self._cell(cells, "time_s"))
        if math.isnan(time_s):
            raise Problem("the time is empty. Use the file as facsline wrote it.")
        levels = [math.nan] * len(self._aus)
        if status == Status.OK.value:
            try:
                levels = [float(cells[index]) for index in self._au_columns]
            except ValueError:
                levels = [self._decimal(cells[index]) for index in self._au_columns]
        return [
            self._whole(self._cell(cells, "frame")) - self._openface,
            time_s,
            NO_FACE_ID if absent else self._whole(face) if "face_id" in self._index else 0,
            _CODES[status],
            self._decimal(self._cell(cells, "width")),
            *levels,
        ]

    def _whole(self, cell: str) -> int:
        number = (
            int(cell) if cell.isdecimal() and len(cell) < 13 else self._sheet.whole_number(cell)
        )
        if number is None or not 0 <= number < 10**12:
            raise Problem(f'"{cell}" is not a frame or a face. Use the file as facsline wrote it.')
        return number

    def _decimal(self, cell: str) -> float:
        """facsline writes these with decimals, so a single comma among the digits is their mark."""
        if is_empty(cell):
            return math.nan
        number = self._sheet.number(cell if "." in cell else cell.replace(",", "."))
        if number is None:
            raise Problem(f'"{cell}" is not a number. Use the file as facsline wrote it.')
        return number


def _parquet_sheet(path: Path) -> Sheet:
    import pyarrow
    import pyarrow.parquet

    check_readable(path)
    damaged = InputError(f"{path} is damaged or is not Parquet. Process its video again.")

    def rows() -> Iterator[tuple[int, list[str]]]:
        try:
            with path.open("rb") as file:
                table = pyarrow.parquet.ParquetFile(file, page_checksum_verification=True)
                yield 0, table.schema_arrow.names
                values = (row for block in table.iter_batches(4096) for row in block.to_pylist())
                for number, row in enumerate(values, 1):
                    yield number, ["" if cell is None else str(cell) for cell in row.values()]
        except (pyarrow.ArrowException, OSError, ValueError) as error:
            raise damaged from error

    numbered = rows()
    return Sheet(str(path), next(numbered), numbered, decimal_comma=False)
