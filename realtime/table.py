"""The CSV's columns, and the rows that a frame becomes."""

import csv
import io
from collections.abc import Iterable, Sequence

from .results import Face, FrameResult, Status

_FACE_COLUMNS = (
    *("face_id", "status", "confidence"),
    *("box_x", "box_y", "box_w", "box_h"),
    *("yaw_deg", "pitch_deg", "roll_deg"),
)
FORMULA_STARTS = tuple("=+-@\t\r")


class Table:
    def __init__(self, aus: Sequence[str], live: bool) -> None:
        self._aus = aus
        self._live = live

    def header(self) -> bytes:
        extra = ("source", "unix_time_s") if self._live else ()
        return as_csv([("frame", "time_s", *_FACE_COLUMNS, *self._aus, *extra)])

    def rows(self, result: FrameResult) -> bytes:
        """One row for each face, or one that says there is none."""
        start = (str(result.frame), f"{result.time_s:.6f}")
        extra = (path_as_text(result.source), f"{result.unix_time_s:.6f}") if self._live else ()
        cells = [self._cells(face) for face in result.faces] or [["", Status.NO_FACE]]
        width = len(_FACE_COLUMNS) + len(self._aus)
        return as_csv((*start, *row, *[""] * (width - len(row)), *extra) for row in cells)

    def _cells(self, face: Face) -> list[str]:
        box = face.box
        geometry = (box.x, box.y, box.w, box.h, face.yaw_deg, face.pitch_deg, face.roll_deg)
        cells = [str(face.face_id), face.status, f"{face.confidence:.3f}"]
        cells += [f"{value:z.1f}" for value in geometry]
        if face.status is Status.OK:
            cells += [f"{face.aus[au]:z.3f}" for au in self._aus]
        return cells


def path_as_text(name: str) -> str:
    """The same path, in a form that a spreadsheet does not take for a formula."""
    return f"./{name}" if name.startswith(FORMULA_STARTS) else name


def as_csv(rows: Iterable[Sequence[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode(errors="backslashreplace")
