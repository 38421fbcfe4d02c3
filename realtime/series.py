"""What one source's readings pass through after the network: a baseline, then smoothing."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ..engines import Engine
from .baseline import MainFace, above_rest
from .profile import Profile
from .results import FrameResult
from .smoothing import Smoother
from .sources import Source

Readings = Mapping[int, NDArray[np.float64]]
"""The network's own values, by face ID."""


class Series:
    def __init__(
        self, source: Source, engine: Engine, smooth: bool, profile: Profile | None
    ) -> None:
        self.source, self.profile = source, profile
        self._rest = profile.rest(engine) if profile else None
        self.profile_rest: list[float] = [] if self._rest is None else self._rest.tolist()
        self.calibrated_ids: list[int] = []
        """The faces that have been measured from a neutral face."""
        self.calibrates_all = False
        """Whether every face has the baseline, and not only the main one."""
        self.keeps_pictures = False
        """Whether each result carries its picture."""
        self.observer: Callable[[FrameResult, Readings], None] | None = None
        """Sees each frame first, in the pipeline's thread."""
        self._aus = engine.models.aus
        self._smoother = Smoother() if smooth else None
        self._main_face = MainFace()

    def rebase(self, rest: NDArray[np.float64], face_id: int) -> None:
        """Measure this face, and later main faces, from `rest`. Only an observer may call it."""
        self._rest = rest
        self._main_face.choose(face_id)

    def finish(self, result: FrameResult, read: Readings) -> FrameResult:
        """Fill in a result's AUs."""
        if observer := self.observer:
            observer(result, read)
        main: set[int] = set()
        if (rest := self._rest) is not None:
            main = {*read} if self.calibrates_all else self._main_face.among(result.faces)
            self.calibrated_ids += main.difference(self.calibrated_ids)
            read = {key: above_rest(row, rest) if key in main else row for key, row in read.items()}
        if self._smoother:
            read = self._smoother.smooth(result.time_s, dict(read))
        aus = {key: dict(zip(self._aus, row.tolist(), strict=True)) for key, row in read.items()}
        faces = (
            replace(face, aus=aus.get(face.face_id, face.aus), calibrated=face.face_id in main)
            for face in result.faces
        )
        return replace(result, faces=tuple(faces))
