"""Places the crop that the AU network reads. Training and the pipeline both cut crops from here."""

import math

import numpy as np
from numpy.typing import NDArray

from ..engines import CropSpec
from .picture import Square


def crop_region(eyes: NDArray[np.float64], spec: CropSpec) -> Square:
    """The region that puts the eye centres, (2, 3), level and at their place in the crop.

    The scale comes from their distance in three dimensions, so a turned head is not magnified.
    """
    left, right = eyes.tolist()
    scale = math.dist(left, right) / spec.eye_distance_px
    roll = math.atan2(right[1] - left[1], right[0] - left[0])
    down = (spec.size_px / 2 - spec.eye_row_px) * scale
    x = (left[0] + right[0]) / 2 - down * math.sin(roll)
    y = (left[1] + right[1]) / 2 + down * math.cos(roll)
    return Square(x, y, spec.size_px * scale, roll)
