"""A frame's pixels, sampled only where they are needed.

The decoder's YUV planes are never converted or turned as a whole. Rotation and pixel shape are
folded into the warp that cuts each small patch.
"""

import functools
import math
from dataclasses import dataclass
from typing import Protocol, Self, cast

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

from .pyramid import Plane, Pyramid
from .tone import luma_table

Pixels = NDArray[np.uint8]
_Affine = tuple[float, float, float, float, float, float]
"""The two rows of the matrix that takes a point of a patch to a plane's pixels."""

Turn = tuple[float, float, float, float]
"""The two rows of a 2x2 matrix."""
UNTURNED: Turn = (1, 0, 0, 1)

_PLANAR_BITS = {
    name: bits
    for layout in (420, 422, 444)
    for name, bits in {f"yuv{layout}p": 8, f"yuvj{layout}p": 8, f"yuv{layout}p10le": 10}.items()
}
"""The formats that are sampled as they are."""
_SAMPLES = {8: "u1", 10: "<u2"}


class Region(Protocol):
    def from_patch(self, size: float) -> NDArray[np.float64]: ...


@dataclass(frozen=True, slots=True)
class Square:
    """A region of the upright picture, in pixels from its top left corner."""

    x: float
    """The centre."""
    y: float
    side: float
    angle_rad: float = 0.0
    """Clockwise."""

    def from_patch(self, size: float) -> NDArray[np.float64]:
        """The 3x3 matrix that takes a point of a `size` px patch of this region to the picture."""
        cos = math.cos(self.angle_rad) * self.side
        sin = math.sin(self.angle_rad) * self.side
        return np.array(
            [
                [cos / size, -sin / size, self.x - (cos - sin) / 2],
                [sin / size, cos / size, self.y - (sin + cos) / 2],
                [0.0, 0.0, 1.0],
            ]
        )

    def offset(self, other: Square) -> float:
        """The distance between the centres, as a share of the larger side."""
        return math.hypot(self.x - other.x, self.y - other.y) / max(self.side, other.side)

    def size_change(self, other: Square) -> float:
        """How much longer the larger side is: 0.1 for 10%."""
        return max(self.side / other.side, other.side / self.side) - 1


class Picture:
    """One frame as a player would show it: upright, with square pixels."""

    def __init__(self, frame: av.VideoFrame, to_upright: Turn = UNTURNED) -> None:
        """`to_upright` turns and stretches the stored pixels for display."""
        transfer = frame.color_trc
        if not (bits := _PLANAR_BITS.get(frame.format.name)):
            frame, bits = frame.reformat(format="yuv420p", dst_color_range="MPEG", threads=1), 8
        self._bits, self._planes = bits, frame.planes
        full_range = frame.color_range == av.video.reformatter.ColorRange.JPEG
        self._luma_table = luma_table(full_range, transfer, bits)
        self._pyramid = Pyramid(luma := _samples(self._planes[0], bits))
        self._luma_plane = luma
        self._frame = frame
        self.width, self.height, self._to_stored = _geometry(frame.width, frame.height, to_upright)

    @classmethod
    def from_rgb(cls, pixels: Pixels) -> Self:
        """Copy an RGB array of shape (height, width, 3)."""
        return cls(av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), format="rgb24"))

    @classmethod
    def from_crop(cls, crop: Pixels) -> Self:
        """What `samples` returned, with its levels as they are. Its side is even."""
        colourless = np.full((len(crop) // 2, len(crop)), 128, np.uint8)
        return cls(av.VideoFrame.from_ndarray(np.concatenate([crop, colourless]), format="yuv420p"))

    def grey(self, region: Region, size: int) -> Pixels:
        """The region as `size` x `size` grey levels, each the mean of the area that it covers."""
        fine = self.samples(region, 2 * size)
        return cast(Pixels, cv2.resize(fine, (size, size), interpolation=cv2.INTER_AREA))

    def samples(self, region: Region, size: int) -> Pixels:
        """The grey levels from which `grey` makes a crop of half this size."""
        return self._luma(region, size, cv2.BORDER_REPLICATE)

    def rgb(self, region: Square, size: int) -> Pixels:
        """The region as (size, size, 3) RGB, grey outside the picture. `size` is a multiple of 4.

        Every source is read as BT.601: the hue that this shifts does not move a face network.
        """
        # Repeating the edge instead of filling with grey would take ten times as long a pixel.
        planes = [self._luma(region, size, cv2.BORDER_CONSTANT)]
        to_stored = self._to_stored @ region.from_patch(size // 2)
        for plane in (_samples(each, self._bits) for each in self._planes[1:]):
            chroma = self._warp(plane, _in_pixels(to_stored, plane), size // 2, cv2.BORDER_CONSTANT)
            planes.append((chroma >> self._bits - 8).astype(np.uint8).reshape(-1, size))
        return cast(Pixels, cv2.cvtColor(np.concatenate(planes), cv2.COLOR_YUV2RGB_I420))

    def whole(self, longest_px: float = math.inf) -> Pixels:
        """All of it as RGB for people to see, with even sides of at most `longest_px`."""
        scale = min(longest_px / max(self.width, self.height), 1)
        width, height, stored_width, stored_height = (
            max(2 * round(side * scale / 2), 2)
            for side in (self.width, self.height, self._frame.width, self._frame.height)
        )
        # A frame's own reformatter must not serve two threads at once.
        stored = VideoReformatter().reformat(
            self._frame, stored_width, stored_height, "rgb24", interpolation="AREA", threads=1
        )
        pixels = cast(Pixels, stored.to_ndarray())
        from_whole = np.diag([self.width / width, self.height / height, 1])
        matrix = _in_pixels(self._to_stored @ from_whole, pixels[..., 0])
        if np.allclose(matrix, (1, 0, 0, 0, 1, 0)):
            return pixels
        return cast(Pixels, self._warp(pixels, matrix, width, cv2.BORDER_REPLICATE, height))

    def _luma(self, region: Region, size: int, border: int) -> Pixels:
        a, b, x, c, d, y = _in_pixels(self._to_stored @ region.from_patch(size), self._luma_plane)
        # Halve the picture until sampling it skips no pixel.
        level = 0
        while abs(a * d - b * c) >= 4 and level < self._pyramid.depth:
            level, a, b, x, c, d, y = level + 1, a / 2, b / 2, x / 2, c / 2, d / 2, y / 2
        middle_x, middle_y = x + (a + b) * size / 2, y + (c + d) * size / 2
        reach_x, reach_y = (abs(a) + abs(b)) * size / 2 + 2, (abs(c) + abs(d)) * size / 2 + 2
        left, top, plane = self._pyramid.window(
            level, middle_x - reach_x, middle_y - reach_y, middle_x + reach_x, middle_y + reach_y
        )
        patch = self._warp(plane, (a, b, x - left, c, d, y - top), size, border)
        table = self._luma_table
        return cast(Pixels, patch) if table is None else table.take(patch, mode="clip")

    def _warp(self, plane: Plane, matrix: _Affine, size: int, border: int, rows: int = 0) -> Plane:
        a, b, x, c, d, y = matrix
        # OpenCV counts from the centre of the first pixel, and this module from its corner.
        centred = np.array([[a, b, x + (a + b) / 2 - 0.5], [c, d, y + (c + d) / 2 - 0.5]])
        flags, grey = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, (2 ** (self._bits - 1),)
        shape = (size, rows or size)
        return cast(Plane, cv2.warpAffine(plane, centred, shape, None, flags, border, grey))


@functools.lru_cache(maxsize=256)
def _geometry(
    columns: int, rows: int, to_upright: Turn
) -> tuple[float, float, NDArray[np.float64]]:
    """The upright width and height, and the matrix from there to the stored frame.

    That gives shares of the frame's width and height, so that it fits every plane.
    """
    a, b, c, d = (entry * side for entry, side in zip(to_upright, (columns, rows) * 2, strict=True))
    width, height = abs(a) + abs(b), abs(c) + abs(d)
    x, y = (width - a - b) / 2, (height - c - d) / 2
    inverse = [[d, -b, b * y - d * x], [-c, a, c * x - a * y]]
    return width, height, np.array(inverse) / (a * d - b * c)


def _samples(plane: av.video.plane.VideoPlane, bits: int) -> Plane:
    rows: Plane = np.frombuffer(memoryview(plane), _SAMPLES[bits]).reshape(plane.height, -1)
    return rows[:, : plane.width]


def _in_pixels(to_stored: NDArray[np.float64], plane: Plane) -> _Affine:
    height, width = plane.shape
    (a, b, x), (c, d, y) = to_stored.tolist()
    return a * width, b * width, x * width, c * height, d * height, y * height
