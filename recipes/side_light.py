"""The shading and the shadows that a lamp beside a face puts on its crop."""

import cv2
import numpy as np
from numpy.typing import NDArray

from facsline.engines import CropSpec

from .puppet.ict import PX_PER_CM, IctHead, to_map

_EYE_DISTANCE_CM, _EYE_HEIGHT_CM = 6.3, 3.4


def side_lights(head: IctHead, spec: CropSpec, count: int) -> NDArray[np.float32]:
    """(count, size, size): the factor for each pixel's grey level, at most 1."""
    random = np.random.default_rng(0)
    steps = (np.arange(spec.size_px) + 0.5) * _EYE_DISTANCE_CM / spec.eye_distance_px
    top_cm = _EYE_HEIGHT_CM + spec.eye_row_px * _EYE_DISTANCE_CM / spec.eye_distance_px
    places = np.stack(np.meshgrid(steps - steps.mean(), top_cm - steps), axis=-1)
    lights = []
    for _ in range(count):
        lamp = random.normal([0, 0.3, 0.7], [1, 0.5, 0.2])
        lamp /= np.linalg.norm(lamp)
        at = to_map(places + random.normal(0, 0.2, 2))
        depth = _sample(head.depth, at)
        overhang = np.max(
            [
                _sample(head.depth, at + cm * PX_PER_CM * lamp[:2]) - depth - cm * lamp[2]
                for cm in np.arange(0.5, 6, 0.5)
            ],
            axis=0,
        )
        lit = (_sample(head.normals, at) @ lamp).clip(min=0) * (1 - overhang).clip(0, 1)
        # A face is not the ICT head, so the edges of its shadows are not known exactly.
        soft = cv2.GaussianBlur(lit, (0, 0), random.uniform(0.8, 2.5))
        ambient = random.uniform(0.05, 0.6)
        lights.append((ambient + (1 - ambient) * soft / soft.max()) ** random.uniform(0.5, 1))
    return np.array(lights, np.float32)


def _sample(field: NDArray[np.floating], at: NDArray[np.floating]) -> NDArray[np.float32]:
    sampled = cv2.remap(
        field, at.astype(np.float32), None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
    )
    return np.asarray(sampled, np.float32)
