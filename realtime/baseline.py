"""Applies a person's neutral face to the main face of a source."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..facs import MAX_INTENSITY
from .results import Face, Status


def above_rest(read: NDArray[np.float64], rest: NDArray[np.float64]) -> NDArray[np.float64]:
    """Stretch each AU's range from `rest` up over the whole scale, so that 5 stays 5.

    The stretch is at most twofold, or it would turn noise above a high rest into whole levels.
    """
    room = np.maximum(MAX_INTENSITY - rest, MAX_INTENSITY / 2)
    return np.asarray(MAX_INTENSITY * ((read - rest).clip(min=0) / room))


class MainFace:
    """A face is judged once, when it is first read, so no curve changes its baseline midway."""

    def __init__(self) -> None:
        self._is_main: dict[int, bool] = {}

    def choose(self, face_id: int) -> None:
        """Make this the main face, in place of any that has been judged."""
        self._is_main = dict.fromkeys(self._is_main, False) | {face_id: True}

    def among(self, faces: Sequence[Face]) -> set[int]:
        """The IDs in one frame that have the baseline.

        A face gets it by being the widest that is new in a frame where no main face is in view.
        """
        for face in sorted(faces, key=lambda face: -face.box.w):
            if face.status is Status.OK and face.face_id not in self._is_main:
                self._is_main[face.face_id] = not self._in_view(faces)
        return self._in_view(faces)

    def _in_view(self, faces: Sequence[Face]) -> set[int]:
        return {face.face_id for face in faces if self._is_main.get(face.face_id)}
