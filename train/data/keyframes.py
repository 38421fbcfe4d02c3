"""Finds the keyframes among a clip's labels, and the segments between them."""

import numpy as np
from numpy.typing import NDArray

_DENSE = 0.8
"""Labels are dense if this share of them follow on from the frame before."""


def is_dense(frames: NDArray[np.intp]) -> bool:
    return len(frames) > 2 and bool(np.mean(np.diff(frames) == 1) >= _DENSE)


def find_segments(
    frames: NDArray[np.intp], levels: NDArray[np.float32], dense: bool
) -> NDArray[np.intp]:
    """(segments, 2): the first and last frame of each stretch that is flat or monotone.

    `frames` rise, and a level is NaN where the frame is not coded or its face was lost. No segment
    crosses such a frame or, among dense labels, an unlabelled one. A keyframe that has no neighbour
    is a segment of its own.
    """
    breaks = np.isnan(levels[1:]) | np.isnan(levels[:-1]) | (dense & (np.diff(frames) > 1))
    segments = [np.empty((0, 2), np.intp)]
    for stretch in np.split(np.arange(len(frames)), np.flatnonzero(breaks) + 1):
        if len(stretch) and not np.isnan(levels[stretch[0]]):
            keys = frames[stretch[_turning_points(levels[stretch])] if dense else stretch]
            segments.append(np.c_[keys[:-1], keys[1:]] if len(keys) > 1 else np.c_[keys, keys])
    return np.concatenate(segments)


def _turning_points(levels: NDArray[np.float32]) -> NDArray[np.intp]:
    """Both ends of each run that is a peak, a valley, the first or the last."""
    starts = np.flatnonzero(np.r_[True, np.diff(levels) != 0])
    ends = np.r_[starts[1:], len(levels)] - 1
    slopes = np.sign(np.diff(levels[starts]))
    turns = np.ones(len(starts), bool)
    turns[1:-1] = slopes[1:] != slopes[:-1]
    return np.union1d(starts[turns], ends[turns])
