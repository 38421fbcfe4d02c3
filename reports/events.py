"""Finds the events in an AU's curve, and sums the curve up. Unread frames are in no figure."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .curves import Curves
from .thresholds import Thresholds


@dataclass(frozen=True)
class Event:
    onset: int
    """A place among the rows that were searched, as the next two are."""
    peak: int
    offset: int
    """Its last frame."""
    cut_start: bool
    """Whether it was under way when the face came into view, so that its true onset is unknown."""
    cut_end: bool


@dataclass(frozen=True)
class Summary:
    read_s: float
    active_share: float
    mean: float
    peak: float
    events: int

    @property
    def events_per_min(self) -> float | None:
        return 60 * self.events / self.read_s if self.read_s else None


class Trace:
    """The frames in which one face was read."""

    def __init__(self, curves: Curves, rows: NDArray[np.intp], thresholds: Thresholds) -> None:
        self.frame, self.time_s = curves.frame[rows], curves.time_s[rows]
        self.duration_s = curves.duration_s[rows]
        self.levels = dict(zip(curves.aus, curves.levels[rows].T, strict=True))
        self.starts = np.r_[True, curves.gaps(rows) > thresholds.max_gap_s, True]
        """Whether each frame begins an unbroken stretch. One more closes the last."""
        self._thresholds = thresholds

    def events(self, au: str) -> list[Event]:
        levels, limits = self.levels[au], self._thresholds
        raised = levels >= limits.release
        edges = np.flatnonzero(self.starts | np.r_[True, np.diff(raised), True])
        tops = np.maximum.reduceat(levels, edges[:-1])
        events = []
        for run in np.flatnonzero(tops >= limits.active):
            first, end = int(edges[run]), int(edges[run + 1])
            seconds = self.time_s[end - 1] + self.duration_s[end - 1] - self.time_s[first]
            if round(seconds, 4) >= limits.min_duration_s:
                peak = first + int(levels[first:end].argmax())
                events.append(
                    Event(first, peak, end - 1, bool(self.starts[first]), bool(self.starts[end]))
                )
        return events

    def summary(self, au: str, events: list[Event]) -> Summary:
        levels, read_s = self.levels[au], float(self.duration_s.sum())
        # A still has no duration.
        weights = self.duration_s if read_s else None
        active, mean = (
            float(np.average(values, weights=weights))
            for values in (levels >= self._thresholds.active, levels)
        )
        return Summary(read_s, active, mean, float(levels.max()), len(events))
