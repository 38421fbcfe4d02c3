"""How far an engine may stray from the fp32 models, and the faces on which that is measured."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from ..facs import MAX_INTENSITY
from .engine import Crops

MEAN_LIMIT, WORST_LIMIT = 0.02, 0.15
"""In levels."""


@dataclass(frozen=True)
class Deviation:
    mean: float
    """Of the AU that strays most, so that many sound AUs cannot hide a poor one."""
    worst: float

    @classmethod
    def between(cls, read: NDArray[np.floating], expected: NDArray[np.floating]) -> Self:
        """Of two (faces, AUs) arrays, as users would see them."""
        errors = np.abs(read.clip(0, MAX_INTENSITY) - expected.clip(0, MAX_INTENSITY))
        errors[~np.isfinite(read)] = np.inf
        return cls(float(errors.mean(axis=0).max()), float(errors.max()))

    def __str__(self) -> str:
        return f"mean {self.mean:.4f}, worst {self.worst:.3f}"

    def passes(self, share_of_limits: float = 1.0) -> bool:
        return max(self.mean / MEAN_LIMIT, self.worst / WORST_LIMIT) < share_of_limits


def varied(faces: Sequence[Crops], count: int) -> list[Crops]:
    """`count` faces made from these, in other light, focus and grain. They are always the same."""
    random = np.random.default_rng(0)
    chosen = random.permutation(np.arange(count) % len(faces)).tolist()
    return [{spec: _vary(crop, random) for spec, crop in faces[i].items()} for i in chosen]


def _vary(crop: NDArray[np.uint8], random: np.random.Generator) -> NDArray[np.uint8]:
    turned = crop[:, :: random.choice([1, -1])] / 255
    levels = cv2.GaussianBlur(turned, (0, 0), random.uniform(0.1, 1)) ** random.uniform(0.6, 1.6)
    side_light = np.linspace(random.uniform(0.4, 1.3), random.uniform(0.4, 1.3), len(crop))
    # Rendered skin is smoother than real skin.
    texture = cv2.GaussianBlur(random.normal(1, random.uniform(0, 0.4), crop.shape), (0, 0), 1.2)
    grain = random.normal(0, random.uniform(0, 4), crop.shape)
    return np.asarray((255 * levels * side_light * texture + grain).clip(0, 255), np.uint8)
