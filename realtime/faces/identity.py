"""Tells whether a face is still the same person's, from how it looked in the last few seconds.

This compares pixels; it is not face recognition. In doubt, a face gets a new ID.
"""

from collections import deque

import cv2
import numpy as np
from numpy.typing import NDArray

from ..picture import Picture, Pixels, Square
from .drift import THUMBNAIL_PX

type Look = NDArray[np.float32]
"""The fine detail of each ninth of a face, as nine vectors of length 1."""

_SAME = 0.7
"""Of pairs of different people in one studio, 99% are less alike than this. Of consecutive video
frames of one person, 99.9% are more alike."""
_SAME_AFTER_PAUSE = 0.6
_PAUSE_S = 0.07
_ABRUPT = 0.2
"""A hand or a quick turn lowers the likeness over several frames, a cut by this much at once."""
_MEMORY_S = 2.0
_LOOKS_KEPT = 6
_LOOK_EVERY_S = 0.5
_REACH = 1.5
"""How far from where it was lost a face may come back, in sides of its region."""


def describe(thumbnail: Pixels) -> Look:
    """The look of a face, from the thumbnail of its region."""
    levels = thumbnail.astype(np.float32)
    detail = (levels - cv2.GaussianBlur(levels, (5, 5), 1))[6:42, 6:42]
    # The root keeps one strong edge from outweighing the rest.
    ninths = np.copysign(np.sqrt(np.abs(detail)), detail).reshape(3, 12, 3, 12).swapaxes(1, 2)
    ninths = ninths.reshape(9, -1)
    look: Look = ninths / np.sqrt(np.vecdot(ninths, ninths) + 1e-3)[:, None]
    return look


def likeness(a: Look, b: Look) -> float:
    """Up to 1. Only the four best ninths count, since a hand or an expression changes the rest."""
    return float(sum(sorted(np.vecdot(a, b).tolist())[-4:]) / 4)


class Person:
    """One run of sightings that are taken to be of one person."""

    def __init__(self, look: Look, region: Square, clock_s: float) -> None:
        self.face_id: int | None = None
        self.region = region
        self.last_seen_s = clock_s
        self._first_seen_s = clock_s
        self.look = look
        self._steadiness = 1.0
        self._first_look = look
        self._earlier: deque[Look] = deque(maxlen=_LOOKS_KEPT)
        self._kept_s = clock_s

    def recognises(self, look: Look) -> float:
        """The best likeness to the first look, or to any of the last few seconds."""
        return max(likeness(look, known) for known in (self.look, self._first_look, *self._earlier))

    def likeness(self, look: Look) -> float:
        """To the last sighting."""
        return 1.0 if look is self.look else likeness(look, self.look)

    def follow(self, picture: Picture, look: Look, region: Square, clock_s: float) -> bool:
        """Take in the next frame's sighting, unless it seems to be of someone else."""
        alike = self.likeness(look)
        same = _SAME if clock_s - self.last_seen_s < _PAUSE_S else _SAME_AFTER_PAUSE
        if (
            alike < min(same, self._steadiness - _ABRUPT)
            and self.recognises(look) < _SAME
            # A hand can shift the fit while most of the face stays just where it was.
            and self.likeness(describe(picture.grey(self.region, THUMBNAIL_PX))) < _SAME
        ):
            return False
        self.look, self._steadiness = look, alike
        self.region, self.last_seen_s = region, clock_s
        if clock_s - self._kept_s >= _LOOK_EVERY_S:
            self._earlier.append(look)
            self._kept_s = clock_s
        return True

    def is_forgotten(self, clock_s: float) -> bool:
        return clock_s - self.last_seen_s > _MEMORY_S

    def reclaim_id(self, lost: list[Person]) -> None:
        """Take the ID of the one in `lost` that this is, if there is just one, and remove them."""
        matches = [
            other
            for other in lost
            if other.face_id is not None
            and other.last_seen_s < self._first_seen_s
            and other.region.offset(self.region) < _REACH
            and other.recognises(self.look) >= _SAME
        ]
        if len(matches) == 1:
            self.face_id = matches[0].face_id
            lost.remove(matches[0])
