"""Varies a training crop in the ways that cameras, light and landmark noise do."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from ..realtime.picture import Picture, Square


def varied_crop(
    picture: Picture, region: Square, size: int, random: np.random.Generator
) -> NDArray[np.float32]:
    """Grey levels of about `region`, cut as the pipeline cuts them and so resampled only once."""
    dx, dy, zoom, turn, gamma, across, down = random.standard_normal(7).tolist()
    jittered = Square(
        region.x + 0.012 * region.side * dx,
        region.y + 0.012 * region.side * dy,
        region.side * math.exp(0.03 * zoom),
        region.angle_rad + 0.035 * turn,
    )
    crop = picture.grey(jittered, size).astype(np.float32) / 255
    if random.random() < 0.5:
        crop = crop[:, ::-1]
    ramp = np.linspace(-1, 1, size, dtype=np.float32)
    crop = crop ** math.exp(0.25 * gamma) * np.exp(0.2 * (across * ramp + down * ramp[:, None]))
    if random.random() < 0.5:
        # Towards a blur for small and moving faces, and away from it for sharpened video.
        soft = cv2.GaussianBlur(crop, (5, 5), random.uniform(0.5, 1.1))
        crop += random.uniform(-0.8, 1.0) * (soft - crop)
    noise = random.standard_normal(crop.shape, np.float32) * random.uniform(0, 0.08) * crop.std()
    varied: NDArray[np.float32] = 255 * (crop + noise)
    return varied
