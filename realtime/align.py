"""Places the crop that the AU network reads. Training and the pipeline both cut crops from here."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..engines import CropSpec

_MOUTH_BELOW_EYES = 0.88
"""In eye distances, for a usual face seen from the front."""
_FOLLOW_ACROSS, _FOLLOW_DOWN = 0.75, 0.85
"""Short of 1, so that a poor fit of a turned face cannot stretch the crop without bound."""


@dataclass(frozen=True, slots=True)
class Parallelogram:
    """A region of the upright picture, by its top left corner and its two sides."""

    corner: complex
    across: complex
    down: complex

    def from_patch(self, size: float) -> NDArray[np.float64]:
        """The 3x3 matrix that takes a point of a `size` px patch of this region to the picture."""
        columns = np.array([self.across / size, self.down / size, self.corner])
        return np.array([columns.real, columns.imag, [0.0, 0.0, 1.0]])


def crop_region(anchors: NDArray[np.float64], spec: CropSpec) -> Parallelogram:
    """The region that puts the eyes level and at their place in the crop.

    `anchors` are those of `Landmarks`. The scale comes from the eyes' distance in three dimensions,
    so a turned head is not magnified.
    """
    points = anchors.tolist()
    left, right, mouth = (complex(x, y) for x, y, _ in points)
    middle = (left + right) / 2
    across = (right - left) / (abs(right - left) or 1) * math.dist(*points[:2])
    down = across * 1j
    if spec.follows_mouth:
        across += _FOLLOW_ACROSS * (right - left - across)
        down += _FOLLOW_DOWN * ((mouth - middle) / _MOUTH_BELOW_EYES - down)
    across, down = across / spec.eye_distance_px, down / spec.eye_distance_px
    corner = middle - spec.size_px / 2 * across - spec.eye_row_px * down
    return Parallelogram(corner, spec.size_px * across, spec.size_px * down)


def anchors_in(spec: CropSpec) -> NDArray[np.float64]:
    """The anchors with which `crop_region` finds the whole of a crop that it has placed."""
    usual = np.array([[-0.5, 0, 0], [0.5, 0, 0], [0, _MOUTH_BELOW_EYES, 0]])
    return np.asarray(usual * spec.eye_distance_px + (spec.size_px / 2, spec.eye_row_px, 0))
