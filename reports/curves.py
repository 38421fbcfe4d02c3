"""Curves as arrays, for one video or one live source."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..realtime import Status

STATUSES = tuple(status.value for status in Status)
UNREAD = "unread"
"""The status of a row that says only that it has no values."""
NO_FACE_ID = -1

_ROUNDING_S = 0.002
"""Times are rounded, to a millisecond at worst."""
_OUTAGE_STEPS, _OUTAGE_S = 3, 0.5
"""A frame that lasts longer than both of these is followed by time that no frame covers."""


@dataclass(frozen=True, eq=False)
class Curves:
    """A value for each row, in order of frame."""

    name: str
    aus: tuple[str, ...]
    frame: NDArray[np.int64]
    time_s: NDArray[np.float64]
    face_id: NDArray[np.int64]
    status: NDArray[np.str_]
    width: NDArray[np.float64]
    levels: NDArray[np.float64]
    """(rows, AUs), NaN where nothing was read."""
    made_by: dict[str, Any] = field(default_factory=dict)
    """The JSON file beside the table, if there is one."""

    @property
    def faces(self) -> list[int]:
        return [int(face) for face in np.unique(self.face_id) if face != NO_FACE_ID]

    @property
    def labels(self) -> dict[str, str]:
        labels = self.made_by.get("manifest")
        return {str(k): str(v) for k, v in labels.items()} if isinstance(labels, dict) else {}

    @cached_property
    def first_rows(self) -> NDArray[np.intp]:
        """Of each frame."""
        return np.unique(self.frame, return_index=True)[1]

    @cached_property
    def duration_s(self) -> NDArray[np.float64]:
        """How long each row's frame lasts. Time that no frame covers is in none of them."""
        frames, times_s = self.frame[self.first_rows], self.time_s[self.first_rows]
        steps_s = np.diff(times_s) / np.diff(frames)
        usual_s = float(np.median(steps_s)) if len(steps_s) else 0.0
        steps_s[steps_s > max(_OUTAGE_STEPS * usual_s, _OUTAGE_S)] = usual_s
        return np.asarray(np.r_[steps_s, usual_s][np.searchsorted(frames, self.frame)])

    @property
    def length_s(self) -> float:
        return float(self.time_s[-1] + self.duration_s[-1] - self.time_s[0])

    @cached_property
    def unread_spans(self) -> list[tuple[float, float]]:
        """The start and end of each stretch in which no face was read."""
        rows, first_s = self.read_rows(), self.time_s[0]
        starts = np.r_[first_s, self.time_s[rows] + self.duration_s[rows]]
        ends = np.r_[self.time_s[rows], first_s + self.length_s]
        return [*map(tuple, np.c_[starts, ends][ends - starts > _ROUNDING_S].round(4).tolist())]

    @property
    def read_share(self) -> float:
        """Of the time, that in which some face was read."""
        unread_s = sum(end - start for start, end in self.unread_spans)
        return 1 - unread_s / self.length_s if self.length_s else float(len(self.read_rows()) > 0)

    def gaps(self, rows: NDArray[np.intp]) -> NDArray[np.float64]:
        """For rows in order, the time from the end of each one's frame to the next one's start."""
        gaps_s = np.diff(self.time_s[rows]) - self.duration_s[rows[:-1]]
        return np.where(gaps_s > _ROUNDING_S, gaps_s, 0)

    def read_rows(self, face_id: int | None = None) -> NDArray[np.intp]:
        """Those that have values: of one face, or of any."""
        own = True if face_id is None else self.face_id == face_id
        return np.flatnonzero((self.status == Status.OK.value) & own)
