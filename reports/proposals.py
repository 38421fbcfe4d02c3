"""Turns events into the peaks and valleys that `train` reads, for a coder to correct."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..realtime import Status
from ..realtime.subject_face import RIVAL
from .curves import Curves
from .events import Trace
from .thresholds import Thresholds

ORIGIN = "model proposal"
NOT_CODED = 9

_SWING = 1.0
"""Within an event, a dip of this many levels is a valley between two peaks."""
_PLATEAU = 0.3
"""A peak or valley lasts while the curve stays this close to it."""


@dataclass(frozen=True)
class Hold:
    """A peak, a valley, or a stretch in which the subject was not read."""

    first_frame: int
    last_frame: int
    start_s: float
    end_s: float
    level: int


def propose(curves: Curves, aus: Sequence[str], thresholds: Thresholds) -> dict[str, list[Hold]]:
    """For the face that labels belong to: in each frame, the clearly largest."""
    rows = _subject_rows(curves)
    if not len(rows):
        return {}
    trace = Trace(curves, rows, thresholds)
    return {au: list(_holds(trace, au)) for au in aus}


def _subject_rows(curves: Curves) -> NDArray[np.intp]:
    order = np.lexsort((-curves.width, curves.frame))
    frame, width = curves.frame[order], curves.width[order]
    widest = np.r_[True, np.diff(frame) > 0]
    rivalled = np.r_[~widest[1:] & ~(width[1:] < RIVAL * width[:-1]), False]
    rows = order[widest & ~rivalled]
    return np.asarray(rows[curves.status[rows] == Status.OK.value])


def _holds(trace: Trace, au: str) -> Iterator[Hold]:
    levels = trace.levels[au]
    # At rest, in between (-1), or at a turning point of an event.
    proposed = np.zeros(len(levels), int)
    for event in trace.events(au):
        own = slice(event.onset, event.offset + 1)
        proposed[own] = _turning_points(levels[own])
    edges = np.flatnonzero(trace.starts | np.r_[True, np.diff(proposed) != 0, True]).tolist()
    frames, times_s, ends_s = trace.frame, trace.time_s, trace.time_s + trace.duration_s
    for first, end in itertools.pairwise(edges):
        if first and trace.starts[first] and frames[first] - frames[first - 1] > 1:
            between = (int(frames[first - 1]) + 1, int(frames[first]) - 1)
            yield Hold(*between, ends_s[first - 1], times_s[first], NOT_CODED)
        if proposed[first] >= 0:
            span = (int(frames[first]), int(frames[end - 1]))
            yield Hold(*span, times_s[first], ends_s[end - 1], int(proposed[first]))


def _turning_points(levels: NDArray[np.float64]) -> NDArray[np.int64]:
    """Whole levels where an event's curve peaks or dips, and -1 where it rises or falls."""
    turns, extreme, direction = [], 0, 1
    for place, level in enumerate(levels.tolist()):
        if direction * (level - levels[extreme]) > 0:
            extreme = place
        elif direction * (levels[extreme] - level) >= _SWING:
            turns.append(extreme)
            extreme, direction = place, -direction
    proposed = np.full(len(levels), -1)
    for turn in turns + [extreme] * (direction > 0):
        away = np.flatnonzero(np.abs(levels - levels[turn]) > _PLATEAU)
        first, end = (
            away[away < turn].max(initial=-1) + 1,
            away[away > turn].min(initial=len(levels)),
        )
        proposed[first:end] = max(math.floor(levels[turn] + 0.5), 1)
    return proposed
