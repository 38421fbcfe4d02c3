"""The CSV as OpenFace 2.2 writes it with -aus, so that scripts made for that one read it."""

from collections.abc import Sequence

from ..facs import ACTIVE
from ..realtime import Face, FrameResult, Status
from ..realtime.table import as_csv

_INTENSITIES = [f"AU{n:02}" for n in (1, 2, 4, 5, 6, 7, 9, 10, 12, 14, 15, 17, 20, 23, 25, 26, 45)]
_PRESENCES = sorted([*_INTENSITIES, "AU28"])


class OpenFaceTable:
    """Its columns keep their places, empty where no model reads them. Our other AUs follow."""

    def __init__(self, aus: Sequence[str]) -> None:
        theirs = [(au, "r") for au in _INTENSITIES] + [(au, "c") for au in _PRESENCES]
        self._columns = list(dict.fromkeys(theirs + [(au, kind) for kind in "rc" for au in aus]))

    def header(self) -> bytes:
        aus = [f"{au}_{kind}" for au, kind in self._columns]
        return as_csv([["frame", "face_id", "timestamp", "confidence", "success", *aus]])

    def rows(self, result: FrameResult) -> bytes:
        return as_csv(self._row(result, face) for face in result.faces or [None])

    def _row(self, result: FrameResult, face: Face | None) -> list[str]:
        levels = face.aus if face and face.status is Status.OK else {}
        rounded = {au: round(level, 2) for au, level in levels.items()}
        return [
            str(result.frame + 1),
            str(face.face_id if face else 0),
            f"{result.time_s:.3f}",
            f"{face.confidence if face else 0:.2f}",
            str(int(bool(levels))),
            *(
                f"{rounded[au] if kind == 'r' else rounded[au] >= ACTIVE:z.2f}"
                if au in rounded
                else ""
                for au, kind in self._columns
            ),
        ]
