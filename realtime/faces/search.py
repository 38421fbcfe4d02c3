"""Decides where and when to look for faces that are not tracked yet.

A detector costs more than tracking a face, and sees a face only if it spans ten pixels of its
patch. So the picture is split into views of three sizes, which take turns, and a view that has not
changed since it was last searched is passed over.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from ..picture import Picture, Pixels, Square
from .detector import Detector
from .litert import FAR_PX

_PERIOD_S = 0.45
"""Every face of 64 px or more is looked for this often."""
_COARSE_SIDE_PX = 3840
_COARSE_SCALE = 0.15
"""It makes a face of 64 px just large enough."""
_NEAR_TOO_PX = 1920
"""In a longer picture, a face can be too large for the far detector and leave room for another."""
_FINE_SIDE_PX = 384
_FINE_TILES_ACROSS = 4
_FINE_GAP_S = 2.0
"""Between one fine tile and the next."""
_IDLE_FINE_GAP_S = 0.15
"""The same while no face is tracked, when there is time to spare."""
_GLANCE_PX = 64
_UNCHANGED_S = 3.0
"""Even a view that has not changed is searched again after this long."""
_OVERLAP = 1 / 6
"""A face too large for the overlap of two tiles is large enough for a coarser view."""


@dataclass
class _View:
    detector: Detector
    region: Square
    period_s: float
    idle_period_s: float
    phase: float
    """Its place in the period, from 0 to 1, so that the views fall on different frames."""
    fine: bool = False
    _searched_s: float = -math.inf
    _glance: Pixels | None = None

    def needs_search(self, picture: Picture, clock_s: float, forced: bool) -> bool:
        """Whether enough has changed to be a face. If so, the view counts as searched."""
        size = max(self.detector.size // 3, _GLANCE_PX)
        glance = picture.grey(self.region, size)
        if not forced and self._glance is not None and clock_s - self._searched_s < _UNCHANGED_S:
            # In a dark or flat scene, a face makes a smaller difference.
            noise = min(max(0.2 * float(glance.std()), 2), 10)
            changed = np.count_nonzero(cv2.absdiff(glance, self._glance) > noise)
            if changed < (self.detector.smallest_face * size) ** 2 / 4:
                return False
        self._glance, self._searched_s = glance, clock_s
        return True


class Search:
    def __init__(self, near: Detector, far: Callable[[tuple[int, int]], Detector]) -> None:
        """`far` gives that detector in a shape."""
        self._near, self._far = near, far
        self._size = (0.0, 0.0)
        self._views: list[_View] = []
        self._clock_s = 0.0

    def propose(
        self, picture: Picture, clock_s: float, idle: bool, sweep: bool, around: list[Square]
    ) -> list[Square]:
        """Regions that may hold a face, the likeliest first.

        `idle` says that no face is tracked, `sweep` that the scene may have changed, and `around`
        where faces were lost a moment ago. A first picture is searched in every view.
        """
        if self._size != (picture.width, picture.height):
            self._size = (picture.width, picture.height)
            due = self._views = self._plan(*self._size)
        else:
            due = [
                view
                for view in self._views
                if (sweep and not view.fine) or self._is_due(view, clock_s, idle)
            ]
        self._clock_s = clock_s
        due = [view for view in due if view.needs_search(picture, clock_s, forced=sweep)]
        found = [hit for view in due for hit in view.detector(picture, view.region)]
        for lost in around:
            found += self._near(picture, Square(lost.x, lost.y, 2 * lost.side, lost.angle_rad))
        return [region for _, region in sorted(found, key=lambda hit: -hit[0])]

    def _is_due(self, view: _View, clock_s: float, idle: bool) -> bool:
        period_s = view.idle_period_s if idle else view.period_s
        if not period_s:
            return True
        before, now = (math.floor(t / period_s + view.phase) for t in (self._clock_s, clock_s))
        return now > before

    def _plan(self, width: float, height: float) -> list[_View]:
        longest = max(width, height)
        coarse = _tiles(width, height, min(longest, _COARSE_SIDE_PX))
        # With a margin, since a face that fills the picture is too large for either detector.
        whole = Square(width / 2, height / 2, max(longest, 1.4 * min(width, height)))
        views = [_View(self._near, whole, _PERIOD_S if longest > _NEAR_TOO_PX else math.inf, 0, 0)]
        far = self._far(_patch_shape(width, height, coarse[0].side))
        for number, tile in enumerate(coarse):
            views.append(_View(far, tile, _PERIOD_S, _PERIOD_S, (number + 0.5) / len(coarse)))
        if longest > _FINE_SIDE_PX:
            fine = _tiles(width, height, max(_FINE_SIDE_PX, longest / _FINE_TILES_ACROSS))
            periods_s = (len(fine) * _FINE_GAP_S, len(fine) * _IDLE_FINE_GAP_S)
            for number, tile in enumerate(fine):
                views.append(
                    _View(
                        self._far((FAR_PX, FAR_PX)), tile, *periods_s, number / len(fine), fine=True
                    )
                )
        return views


def _patch_shape(width: float, height: float, side: float) -> tuple[int, int]:
    """The rows and columns of a coarse view's patch that hold some of the picture."""
    size = 32 * math.ceil(max(side * _COARSE_SCALE, FAR_PX) / 32)
    # Few shapes, since each is a network to load.
    rows, columns = (
        max(32 * math.ceil(size * min(length / side, 1) / 32), 128) for length in (height, width)
    )
    return rows, columns


def _tiles(width: float, height: float, side: float) -> list[Square]:
    def centres(length: float) -> list[float]:
        if length <= side:
            return [length / 2]
        count = math.ceil((length - side) / (side * (1 - _OVERLAP))) + 1
        return [float(c) for c in np.linspace(side / 2, length - side / 2, count)]

    return [Square(x, y, side) for y in centres(height) for x in centres(width)]
