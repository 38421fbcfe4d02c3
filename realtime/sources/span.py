"""Part of a recording. Its frames keep the numbers and times that they have in the whole."""

import threading
from collections.abc import Generator
from contextlib import closing
from typing import NamedTuple

from ...facs import DamagedInputError, InputError
from .source import Frame, Source


class Times(NamedTuple):
    start_s: float
    end_s: float | None
    """A frame at this time is outside. None is the end of the recording."""


class Span(Source):
    """What precedes it is decoded too, since only that gives exact frame numbers."""

    def __init__(self, whole: Source, times: Times) -> None:
        self.name, self.path = whole.name, whole.path
        self._whole, self._times = whole, times

    def frames(self, stop: threading.Event) -> Generator[Frame]:
        (start_s, end_s), taken, following, time_s = self._times, 0, 0, 0.0
        lost_from = None
        with closing(self._whole.frames(stop)) as frames:
            for frame in frames:
                # To the microsecond, as the table gives it.
                time_s = round(frame.time_s, 6)
                if time_s >= start_s and frame.index != following and lost_from is None:
                    lost_from = following
                following = frame.index + 1
                if stop.is_set() or (end_s is not None and time_s >= end_s):
                    break
                if time_s >= start_s:
                    self._estimate(frame, taken := taken + 1)
                    yield frame
        if lost_from is not None:
            raise DamagedInputError(
                f"{self.name} is damaged from frame {lost_from}. The other {taken} frames of the "
                "span were read. Copy the file again from its source."
            )
        if not taken:
            raise InputError(
                f"{self.name} has no frame in that span: it was read to {time_s:.2f} s. "
                "Check the start and the end."
            )

    def _estimate(self, frame: Frame, taken: int) -> None:
        if whole := self._whole.frames_from_header:
            end_s = self._times.end_s
            last = (
                min(end_s * frame.index / frame.time_s, whole) if end_s and frame.time_s else whole
            )
            self.frames_from_header = taken + round(last) - frame.index - 1
