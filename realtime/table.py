"""The columns, and the rows that a frame becomes: as values, as CSV and as JSON Lines."""

import csv
import io
import json
import re
from collections.abc import Iterable, Sequence
from typing import Protocol

from .results import Face, FrameResult, Status

FORMULA_STARTS = tuple("=+-@\t\r")
GEOMETRY = ("box_x", "box_y", "box_w", "box_h", "yaw_deg", "pitch_deg", "roll_deg")

Cell = str | int | float | None


class Layout(Protocol):
    """How a file that grows a frame at a time is written."""

    def header(self) -> bytes: ...

    def rows(self, result: FrameResult) -> bytes: ...


class Table:
    def __init__(self, aus: Sequence[str], live: bool) -> None:
        self._aus, self._live = aus, live
        self.decimals = {
            **{"frame": None, "time_s": 6, "face_id": None, "status": None, "confidence": 3},
            **dict.fromkeys(GEOMETRY, 1),
            **dict.fromkeys(aus, 3),
            **({"source": None, "unix_time_s": 6} if live else {}),
        }
        """By column. None for whole numbers and text."""
        self._formats = [places and f"z.{places}f" for places in self.decimals.values()]

    def header(self) -> bytes:
        return as_csv([list(self.decimals)])

    def rows(self, result: FrameResult) -> bytes:
        return as_csv(
            [
                "" if cell is None else format(cell, form) if form else path_as_text(str(cell))
                for cell, form in zip(row, self._formats, strict=True)
            ]
            for row in self._cells(result)
        )

    def records(self, result: FrameResult) -> list[dict[str, Cell]]:
        """The same rows by column name, rounded alike, with None for an empty cell."""
        return [
            {
                name: round(cell, places) + 0.0 if isinstance(cell, float) and places else cell
                for (name, places), cell in zip(self.decimals.items(), row, strict=True)
            }
            for row in self._cells(result)
        ]

    def _cells(self, result: FrameResult) -> list[list[Cell]]:
        """One row for each face, or one that says there is none."""
        extra = (result.source, result.unix_time_s) if self._live else ()
        rows = [self._measures(face) for face in result.faces] or [[None, Status.NO_FACE.value]]
        width = len(self.decimals) - len(extra) - 2
        return [
            [result.frame, result.time_s, *row, *[None] * (width - len(row)), *extra]
            for row in rows
        ]

    def _measures(self, face: Face) -> list[Cell]:
        box = face.box
        cells: list[Cell] = [face.face_id, face.status.value, face.confidence]
        cells += (box.x, box.y, box.w, box.h, face.yaw_deg, face.pitch_deg, face.roll_deg)
        if face.status is Status.OK:
            cells += map(face.aus.__getitem__, self._aus)
        return cells


class JsonLines:
    def __init__(self, aus: Sequence[str]) -> None:
        self._table = Table(aus, live=True)

    def header(self) -> bytes:
        return b""

    def lines(self, result: FrameResult) -> list[str]:
        return [json.dumps(record, separators=(",", ":")) for record in self._table.records(result)]

    def rows(self, result: FrameResult) -> bytes:
        return "".join(f"{line}\n" for line in self.lines(result)).encode()


def path_as_text(name: str) -> str:
    """The same path, in a form that a spreadsheet does not take for a formula."""
    return f"./{name}" if name.startswith(FORMULA_STARTS) else name


def as_text(cell: str) -> str:
    """The same for any other text. A number stays as it is."""
    formula = cell.startswith(FORMULA_STARTS) and not re.fullmatch(r"[+-][0-9.]+", cell)
    return f"'{cell}" if formula else cell


def as_csv(rows: Iterable[Sequence[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode(errors="backslashreplace")
