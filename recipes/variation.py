"""Varies the default model's training crops: as `train` does, and with hard light and JPEG."""

from dataclasses import dataclass

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from facsline.train.augment import reframe, vary_frame, vary_light

_SIDE_LIT, _COMPRESSED = 0.25, 0.15
"""Shares of the crops."""


@dataclass(frozen=True)
class Variation:
    lights: NDArray[np.float32]
    """From `side_lights`."""

    def __call__(self, wide: NDArray[np.uint8], random: np.random.Generator) -> Tensor:
        crops = reframe(wide, vary_frame(len(wide), random), self.lights.shape[-1])
        lit = random.random(len(crops)) < _SIDE_LIT
        crops[lit] = crops[lit] * self.lights[random.integers(len(self.lights), size=lit.sum())]
        for row in np.flatnonzero(random.random(len(crops)) < _COMPRESSED):
            crops[row] = _compressed(crops[row], random)
        return vary_light(crops, random, torch.device("cpu"))


def _compressed(crop: NDArray[np.uint8], random: np.random.Generator) -> NDArray[np.uint8]:
    """As if the face had been of another size in a JPEG."""
    side = int(random.uniform(0.8, 2) * len(crop))
    stored = cv2.resize(crop, (side, side), interpolation=cv2.INTER_CUBIC)
    _, content = cv2.imencode(
        ".jpg", stored, [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(20, 70))]
    )
    read = np.asarray(cv2.imdecode(content, cv2.IMREAD_GRAYSCALE))
    return np.asarray(cv2.resize(read, crop.shape, interpolation=cv2.INTER_AREA), np.uint8)
