"""A plane at half, a quarter and smaller sizes, made only where it is sampled."""

from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

Plane = NDArray[np.unsignedinteger[Any]]

_SPARE = 0.08
"""Of a window's side, added around it, since the next patch of a face lies a little aside."""
_WHOLE_FROM = 0.35
"""A window of this share of the plane becomes all of it, as does a second one."""


class Window(NamedTuple):
    left: int
    top: int
    pixels: Plane


class Pyramid:
    def __init__(self, plane: Plane) -> None:
        self._shape = plane.shape
        self._levels: list[list[Window]] = [[Window(0, 0, plane)]]
        self.depth = min(plane.shape).bit_length() - 1
        """The last level that has a pixel."""

    def window(self, level: int, left: float, top: float, right: float, bottom: float) -> Window:
        """Pixels of that level which hold these bounds, or as much of them as is in the plane."""
        height, width = (side >> level for side in self._shape)
        x0, y0 = min(max(int(left), 0), width - 1), min(max(int(top), 0), height - 1)
        x1, y1 = max(min(int(right) + 1, width), x0 + 1), max(min(int(bottom) + 1, height), y0 + 1)
        while len(self._levels) <= level:
            self._levels.append([])
        windows = self._levels[level]
        for window in windows:
            x, y, pixels = window
            if x <= x0 and y <= y0 and x1 <= x + pixels.shape[1] and y1 <= y + pixels.shape[0]:
                return window
        whole = windows or (x1 - x0) * (y1 - y0) > _WHOLE_FROM * width * height
        spare = max(width, height) if whole else int(_SPARE * (x1 - x0))
        x0, y0 = max(x0 - spare, 0), max(y0 - spare, 0)
        x1, y1 = min(x1 + spare, width), min(y1 + spare, height)
        x, y, finer = self.window(level - 1, 2 * x0, 2 * y0, 2 * x1 - 1, 2 * y1 - 1)
        part = finer[2 * y0 - y : 2 * y1 - y, 2 * x0 - x : 2 * x1 - x]
        halved: Any = cv2.resize(part, (x1 - x0, y1 - y0), interpolation=cv2.INTER_AREA)
        windows.append(Window(x0, y0, halved))
        return windows[-1]
