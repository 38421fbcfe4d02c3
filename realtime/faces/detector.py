"""Proposes faces in one region of a picture, with MediaPipe's BlazeFace networks."""

import math
from typing import Self

import numpy as np

from ..picture import Picture, Square
from .litert import Network

_MIN_LOGIT = -0.4
"""A score of 0.4. The landmark network rejects the false proposals that this lets through."""
_MARGIN = 1.5
"""The landmark network expects the face's box with a quarter more on each side."""


class Detector:
    def __init__(self, name: str, grids: list[tuple[int, int]], smallest_face: float) -> None:
        """`grids` gives each output layer's cells along a side, and its anchors in a cell."""
        self.smallest_face = smallest_face
        """As a share of the view's side."""
        self._network = Network(name, black=-1)
        self._anchors = (
            np.array(
                [
                    ((column + 0.5) / cells, (row + 0.5) / cells)
                    for cells, anchors in grids
                    for row in range(cells)
                    for column in range(cells)
                    for _ in range(anchors)
                ]
            )
            * self._network.size
        )

    @classmethod
    def near(cls) -> Self:
        return cls("face_detection_short_range", [(16, 2), (8, 6)], smallest_face=0.11)

    @classmethod
    def far(cls) -> Self:
        """Sees smaller faces, at three times the cost."""
        return cls("face_detection_full_range_sparse", [(48, 1)], smallest_face=0.05)

    def __call__(self, picture: Picture, view: Square) -> list[tuple[float, Square]]:
        """The likely faces in `view`, best first: a logit and a region to fit landmarks in."""
        size = self._network.size
        boxes, logits = self._network(picture.rgb(view, size))
        boxes, logits = boxes[0], logits.ravel()
        left = np.flatnonzero(logits > _MIN_LOGIT)
        left = left[np.argsort(-logits[left], kind="stable")]
        to_picture = view.from_patch(size)
        found = []
        while len(left):
            # Neighbouring anchors fire on the same face, and their mean is steadier than any one.
            centres = boxes[left, :2] + self._anchors[left]
            same = np.linalg.norm(centres - centres[0], axis=1) <= abs(boxes[left[0], 2]) / 2
            box = boxes[left[same]].mean(axis=0)
            x, y, _ = to_picture @ (*centres[same].mean(axis=0), 1)
            side = max(box[2], box[3], 1) * view.side / size * _MARGIN
            roll = view.angle_rad + math.atan2(box[7] - box[5], box[6] - box[4])
            found.append((float(logits[left[0]]), Square(float(x), float(y), float(side), roll)))
            left = left[~same]
        return found
