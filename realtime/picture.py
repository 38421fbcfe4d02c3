"""A frame's pixels, sampled only where they are needed.

The decoder's YUV planes are never converted or turned as a whole. Rotation and pixel shape are
folded into the warp that cuts each small patch.
"""

import math
from dataclasses import dataclass
from typing import Protocol, Self, cast

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

from .tone import luma_table

Pixels = NDArray[np.uint8]
_Affine = tuple[float, float, float, float, float, float]
"""The two rows of the matrix that takes a point of a patch to a plane's pixels."""

_PLANAR_8_BIT = {f"yuv{j}{layout}p" for j in ("", "j") for layout in (420, 422, 444)}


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

    def offset(self, other: "Square") -> float:
        """The distance between the centres, as a share of the larger side."""
        return math.hypot(self.x - other.x, self.y - other.y) / max(self.side, other.side)

    def size_change(self, other: "Square") -> float:
        """How much longer the larger side is: 0.1 for 10%."""
        return max(self.side / other.side, other.side / self.side) - 1


class Picture:
    """One frame as a player would show it: upright, with square pixels."""

    def __init__(self, frame: av.VideoFrame, to_upright: NDArray[np.float64] | None = None) -> None:
        """`to_upright` is the 2x2 matrix that turns and stretches the stored pixels for display."""
        transfer = frame.color_trc
        if frame.format.name not in _PLANAR_8_BIT:
            frame = frame.reformat(format="yuv420p", dst_color_range="MPEG", threads=1)
        full_range = frame.color_range == av.video.reformatter.ColorRange.JPEG
        self._luma_table = luma_table(full_range, transfer)
        self._planes = [
            np.asarray(memoryview(plane)).reshape(plane.height, -1)[:, : plane.width]
            for plane in frame.planes
        ]
        self._pyramid = self._planes[:1]
        self._frame = frame
        (a, b), (c, d) = ((1, 0), (0, 1)) if to_upright is None else to_upright.tolist()
        self.width: float = abs(a) * frame.width + abs(b) * frame.height
        self.height: float = abs(c) * frame.width + abs(d) * frame.height
        # To the stored frame, as a share of its width and height, so that it fits every plane.
        a, b, c, d = a * frame.width, b * frame.height, c * frame.width, d * frame.height
        x, y = (self.width - a - b) / 2, (self.height - c - d) / 2
        inverse = [[d, -b, b * y - d * x], [-c, a, c * x - a * y]]
        self._to_stored: NDArray[np.float64] = np.array(inverse) / (a * d - b * c)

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
        for plane in self._planes[1:]:
            chroma = _warp(
                plane, _in_pixels(to_stored, plane), (size // 2,) * 2, cv2.BORDER_CONSTANT
            )
            planes.append(chroma.reshape(-1, size))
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
        return _warp(pixels, matrix, (width, height), cv2.BORDER_REPLICATE)

    def _luma(self, region: Region, size: int, border: int) -> Pixels:
        matrix = _in_pixels(self._to_stored @ region.from_patch(size), self._planes[0])
        a, b, x, c, d, y = matrix
        # Halve the picture until sampling it skips no pixel.
        level, step = 0, 1
        while abs(a * d - b * c) >= 4 * step**2 and min(self._pyramid[level].shape) >= 2:
            level, step = level + 1, 2 * step
            if level == len(self._pyramid):
                self._pyramid.append(_halve(self._pyramid[-1]))
        matrix = (a / step, b / step, x / step, c / step, d / step, y / step)
        patch = _warp(self._pyramid[level], matrix, (size, size), border)
        return patch if self._luma_table is None else cast(Pixels, cv2.LUT(patch, self._luma_table))


def _in_pixels(to_stored: NDArray[np.float64], plane: Pixels) -> _Affine:
    height, width = plane.shape
    (a, b, x), (c, d, y) = to_stored.tolist()
    return a * width, b * width, x * width, c * height, d * height, y * height


def _halve(plane: Pixels) -> Pixels:
    height, width = plane.shape[0] // 2, plane.shape[1] // 2
    even = plane[: 2 * height, : 2 * width]
    return cast(Pixels, cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA))


def _warp(plane: Pixels, matrix: _Affine, size: tuple[int, int], border: int) -> Pixels:
    a, b, x, c, d, y = matrix
    # OpenCV counts from the centre of the first pixel, and this module from its corner.
    centred = np.array([[a, b, x + (a + b) / 2 - 0.5], [c, d, y + (c + d) / 2 - 0.5]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cast(Pixels, cv2.warpAffine(plane, centred, size, None, flags, border, (128,)))
