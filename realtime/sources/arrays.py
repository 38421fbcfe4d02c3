"""Frames that a program already holds as NumPy arrays."""

import math
import threading
from collections.abc import Generator, Iterable

import numpy as np

from ...facs import InputError
from ..picture import Picture, Pixels
from .source import Frame, Source
from .timeline import Timeline


class Arrays(Source):
    """RGB or grey uint8 arrays, `fps` to a second, or (seconds, array) pairs."""

    name = "The array"

    def __init__(self, items: Iterable[Pixels | tuple[float, Pixels]], fps: float = 30.0) -> None:
        if not 0 < fps < math.inf:
            raise ValueError(f"fps must be above 0, got {fps}")
        self._items = items
        self._fps = fps

    def frames(self, stop: threading.Event) -> Generator[Frame]:
        timeline = Timeline()
        for index, item in enumerate(self._items):
            stamp_s, pixels = item if isinstance(item, tuple) else (index / self._fps, item)
            picture = self._picture(pixels, index)
            if not math.isfinite(stamp_s):
                raise InputError(f"Frame {index} has the time {stamp_s}. Give a number of seconds.")
            yield Frame(index, timeline.place(float(stamp_s), 1 / self._fps), picture)

    def _picture(self, pixels: Pixels, index: int) -> Picture:
        pixels = np.asarray(pixels)
        if pixels.ndim == 2:
            pixels = np.dstack([pixels] * 3)
        if pixels.dtype != np.uint8 or pixels.shape[2:] != (3,) or not pixels.size:
            raise InputError(
                f"Frame {index} is {pixels.dtype} with shape {pixels.shape}. "
                "Give uint8 arrays: (height, width, 3) for RGB, or (height, width) for grey."
            )
        self.check_size(pixels.shape[1], pixels.shape[0])
        return Picture.from_rgb(pixels)
