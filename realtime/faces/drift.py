"""Carries a face's landmarks over a few frames in which it barely moves and so saves a fit.

Lucas-Kanade alignment finds how the eyes and nose have shifted, turned and grown since
the fit. Anything that such a movement cannot explain calls for a new fit.
"""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from ..picture import Picture, Pixels, Square
from .mesh import Landmarks

THUMBNAIL_PX = 48
_FACE = np.s_[10:40, 12:36]
_RIGID_ROWS = np.s_[6:19]
"""Of the face's rows, those from the eyes to the base of the nose."""
_MAX_AGE_S = 0.25
_MAX_STEPS = 3
_SETTLED_PX, _HOPELESS_PX = 0.4, 3.0
"""In the thumbnail: a step that is accurate as it is, and one that no further step can repair."""
_MAX_UNEXPLAINED = 0.12
"""Of the face's contrast. A blink, a quick expression, a hand or a cut leaves more."""

_Y, _X = (np.mgrid[_FACE] + 0.5 - THUMBNAIL_PX / 2).astype(np.float32)
_RIDGE = np.eye(5, dtype=np.float32)
"""Keeps a face without detail from making the equations singular."""


class Anchor:
    """A fitted face, and its thumbnail at that moment."""

    def __init__(self, face: Landmarks, thumbnail: Pixels, clock_s: float) -> None:
        self._face, self._fitted_s = face, clock_s
        levels = _soften(thumbnail)
        self._levels = levels[_FACE]
        dx, dy = (
            np.asarray(cv2.Sobel(levels, -1, *order, ksize=1, scale=0.5)[_FACE], np.float32)
            for order in ((1, 0), (0, 1))
        )
        # How each pixel changes with a shift, growth, a turn, and brighter light.
        effects = np.stack([-dx, -dy, -_X * dx - _Y * dy, _Y * dx - _X * dy, np.ones_like(dx)])
        self._effects = effects.reshape(5, -1)
        rigid = effects[:, _RIGID_ROWS].reshape(5, -1)
        self._solver: NDArray[np.float32] = np.linalg.inv(rigid @ rigid.T + _RIDGE) @ rigid
        self._tolerance = (
            _MAX_UNEXPLAINED * cv2.meanStdDev(self._levels)[1].item()
        ) ** 2 * self._levels.size

    def carry(self, picture: Picture, expected: Square, clock_s: float) -> Landmarks | None:
        """The landmarks in `picture`, or None if they need a new fit."""
        if clock_s - self._fitted_s > _MAX_AGE_S:
            return None
        region = expected
        for _ in range(_MAX_STEPS):
            change = _soften(picture.grey(region, THUMBNAIL_PX))[_FACE] - self._levels
            motion = self._solver @ change[_RIGID_ROWS].ravel()
            dx, dy, growth, turn, _ = motion.tolist()
            step_px = math.hypot(dx, dy) + math.hypot(growth, turn) * THUMBNAIL_PX / 4
            if step_px > _HOPELESS_PX:
                break
            centre = (THUMBNAIL_PX / 2 + dx, THUMBNAIL_PX / 2 + dy, 1)
            x, y, _ = (region.from_patch(THUMBNAIL_PX) @ centre).tolist()
            region = Square(x, y, region.side * (1 + growth), region.angle_rad + turn)
            if step_px < _SETTLED_PX:
                unexplained = change.ravel() - motion @ self._effects
                rigid = unexplained @ unexplained < self._tolerance
                return self._face.moved_to(region) if rigid else None
        return None


def _soften(thumbnail: Pixels) -> NDArray[np.float32]:
    """Without this, slopes are underestimated at sharp edges, and each step overshoots."""
    return np.asarray(cv2.GaussianBlur(thumbnail.astype(np.float32), (5, 5), 0.9), np.float32)
