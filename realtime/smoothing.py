"""Steadies each face's intensities over time, using past frames alone."""

from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

_TIME_CONSTANT_S = 0.06
"""For a still face. It is also the most that any change is delayed."""
_MOVEMENT = 0.3
"""A change of this many levels halves the time constant, and a blink all but removes it."""
_GAP_S = 0.25


@dataclass
class Smoother:
    """An exponential average in real time, which follows large changes faster than small ones."""

    method: ClassVar[str] = "adaptive_exponential_60ms"
    _time_s: float = 0.0
    _faces: dict[int, NDArray[np.float64]] = field(default_factory=dict)

    def smooth(
        self, time_s: float, raw: dict[int, NDArray[np.float64]]
    ) -> dict[int, NDArray[np.float64]]:
        """Take one frame's readings by face ID. A face that missed the last frame starts afresh."""
        step_s = time_s - self._time_s
        before = self._faces if 0 < step_s <= _GAP_S else {}
        self._time_s, self._faces = time_s, dict(raw)
        for face_id in raw.keys() & before.keys():
            change = raw[face_id] - before[face_id]
            kept = np.exp(-step_s / _TIME_CONSTANT_S * (1 + (change / _MOVEMENT) ** 2))
            self._faces[face_id] = raw[face_id] - kept * change
        return self._faces
