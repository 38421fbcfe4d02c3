"""What one source's readings pass through after the network: a baseline, then smoothing."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from .baseline import MainFace, above_rest
from .results import FrameResult
from .smoothing import Smoother
from .sources import Source


class Series:
    def __init__(
        self, source: Source, aus: tuple[str, ...], smooth: bool, rest: NDArray[np.float64] | None
    ) -> None:
        self.source = source
        self.rest = rest
        """What each AU reads in the neutral face, if there is one."""
        self._aus = aus
        self._smoother = Smoother() if smooth else None
        self._main_face = MainFace()

    def finish(self, result: FrameResult, read: Mapping[int, NDArray[np.float64]]) -> FrameResult:
        """Fill in a result's AUs from the network's readings, by face ID."""
        main: set[int] = set()
        if self.rest is not None:
            main = self._main_face.among(result.faces)
            read = {
                key: above_rest(row, self.rest) if key in main else row for key, row in read.items()
            }
        if self._smoother:
            read = self._smoother.smooth(result.time_s, dict(read))
        aus = {key: dict(zip(self._aus, row.tolist(), strict=True)) for key, row in read.items()}
        faces = (
            replace(face, aus=aus.get(face.face_id, face.aus), calibrated=face.face_id in main)
            for face in result.faces
        )
        return replace(result, faces=tuple(faces))
