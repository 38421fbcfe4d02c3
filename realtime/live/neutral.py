"""Takes the neutral face from the next moments of a live source."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from ..calibration import keeps_changing, raised_au
from ..provenance import by_au
from ..results import FrameResult
from ..series import Readings, Series
from ..subject_face import clearly_largest

_SPAN_S = 1.5


class NeutralTaker:
    """An observer of `series`, which removes itself."""

    def __init__(
        self,
        series: Series,
        aus: Sequence[str],
        taken: Callable[[dict[str, object]], None],
        refused: Callable[[str], None],
    ) -> None:
        self._series, self._aus, self._taken, self._refused = series, aus, taken, refused
        self._start: tuple[float, int] | None = None
        self._readings: list[NDArray[np.float64]] = []

    def __call__(self, result: FrameResult, read: Readings) -> None:
        face = clearly_largest(result.faces)
        self._start = self._start or (result.time_s, face.face_id if face else -1)
        start_s, face_id = self._start
        if not face or face.face_id != face_id or face_id not in read:
            self._end("It needs one clear face, near the camera and facing it.")
            return
        self._readings.append(read[face_id])
        if result.time_s - start_s < _SPAN_S:
            return
        readings = np.array(self._readings)
        if raised := raised_au(readings, self._aus):
            self._end(f"{raised}. Relax, and try again.")
        elif keeps_changing(readings):
            self._end("The face kept changing. Stay still and silent, and try again.")
        else:
            rest = np.median(readings, axis=0)
            self._series.observer = None
            self._series.rebase(rest, face_id)
            self._taken(
                moment(result) | {"face_id": face_id, "rest": by_au(self._aus, rest.tolist())}
            )

    def _end(self, why: str) -> None:
        self._series.observer = None
        self._refused(f"No neutral face: {why}")


def moment(result: FrameResult) -> dict[str, object]:
    return {"source": result.source, "frame": result.frame, "time_s": round(result.time_s, 6)}
