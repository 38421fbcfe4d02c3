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
    def __init__(
        self,
        name: str,
        grids: list[tuple[int, int]],
        smallest_face_px: float,
        shape: tuple[int, int] | None = None,
    ) -> None:
        """`grids` gives each output layer's stride in pixels, and its anchors in a cell.

        With `shape`, it sees only that many rows and columns in the middle of its patch.
        """
        self._network = Network(name, -1, shape)
        self.size = size = self._network.size
        self.smallest_face = smallest_face_px / size
        """As a share of the view's side."""
        rows, columns = (slice((size - n) // 2, (size + n) // 2) for n in shape or (size, size))
        self._seen = (rows, columns)
        self._anchors = np.concatenate(
            [
                np.mgrid[rows, columns][::-1, ::stride, ::stride]
                .reshape(2, -1)
                .T.repeat(anchors, 0)
                + stride / 2
                for stride, anchors in grids
            ]
        )

    @classmethod
    def near(cls) -> Self:
        return cls("face_detection_short_range", [(8, 2), (16, 6)], smallest_face_px=14)

    @classmethod
    def far(cls, shape: tuple[int, int]) -> Self:
        """Sees smaller faces, at three times the cost for a square of 192 px."""
        return cls("face_detection_full_range_sparse", [(4, 1)], 9.6, shape)

    def __call__(self, picture: Picture, view: Square) -> list[tuple[float, Square]]:
        """The likely faces in `view`, best first: a logit and a region to fit landmarks in."""
        size = self._network.size
        boxes, logits = self._network(picture.rgb(view, size)[self._seen])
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
