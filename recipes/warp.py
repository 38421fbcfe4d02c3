"""Lowers the brows or wrinkles the nose of a real photo, by the movement of the ICT head.

Places on a face are in the head's frontal plane: centimetres, x to the picture's right, y up.
"""

from pathlib import Path
from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating]

_SHAPES = {"AU04": ("browDown", 1.5), "AU09": ("noseSneer", 0.8)}
"""Each AU's shape, and the weight at which it looks like a full movement."""
_WRINKLES = {
    # Each line is drawn on both sides of the face: its points, width and darkness.
    "AU04": [
        ([(0.55, 6.6), (0.45, 5.6), (0.6, 4.7)], 0.13, 0.30),
        ([(1.1, 4.4), (2.2, 4.5)], 0.40, 0.15),
    ],
    "AU09": [
        ([(0.0, 3.9), (0.7, 3.8)], 0.12, 0.30),
        ([(0.35, 3.3), (0.9, 2.8), (1.3, 2.2)], 0.12, 0.30),
        ([(0.5, 2.5), (1.0, 1.9), (1.4, 1.5)], 0.12, 0.20),
        ([(1.3, 1.1), (2.0, 0.6), (2.6, -0.5), (3.0, -1.8)], 0.20, 0.35),
    ],
}
_LANDMARKS = {
    **{0: 127, 4: 58, 8: 152, 12: 288, 16: 356, 17: 70, 19: 105, 21: 107, 22: 336, 24: 334},
    **{26: 300, 27: 168, 30: 4, 31: 98, 33: 2, 35: 327, 36: 33, 39: 133, 42: 362, 45: 263},
    **{48: 61, 51: 0, 54: 291},
}
"""Of the usual 68 points, those with a match among MediaPipe's."""
_HALF_CM, _PX_PER_CM = 14, 10
_MAP_PX = 2 * _HALF_CM * _PX_PER_CM
_GRID = 30


class Warper:
    def __init__(self, data: Path) -> None:
        head = dict(np.load(data / "ict-facekit" / "ict_face_model.npz"))
        self._anchors = head["neutral"][head["landmarks68"][list(_LANDMARKS)], :2]
        skin = np.unique(head["triangles"][head["triangle_material"] == 0])
        skin = skin[head["neutral"][skin, 2] > 4]
        self._movement = {}
        for au, (shape, weight) in _SHAPES.items():
            both = np.char.startswith(head["expression_names"], shape)
            shift = weight * head["expression_deltas"][both].astype(np.float32).sum(axis=0)
            self._movement[au] = _spread(head["neutral"][skin, :2], shift[skin, :2])

    def warp(
        self,
        photo: NDArray[np.uint8],
        landmarks: Floats,
        amounts: dict[str, float],
        random: np.random.Generator,
    ) -> NDArray[np.uint8]:
        """`photo` with each AU moved by its amount, where 1 is a full movement."""
        size = len(photo)
        points = landmarks[list(_LANDMARKS.values()), :2].astype(np.float64)
        steps = (np.arange(_GRID) + 0.5) * size / _GRID
        grid = np.stack(np.meshgrid(steps, steps), axis=-1)
        coarse = _thin_plate(points, self._anchors, grid)
        place = np.asarray(cv2.resize(coarse, (size, size)), np.float32)
        movement = np.sum([amount * self._movement[au] for au, amount in amounts.items()], axis=0)
        # Find the skin that the movement brings to each place.
        shift: Floats = np.zeros(place.shape, np.float32)
        for _ in range(4):
            shift = _look_up(movement, place - shift)
        to_photo = np.linalg.lstsq(np.c_[self._anchors, np.ones(len(points))], points)[0][:2]
        source = np.stack(np.meshgrid(range(size), range(size)), axis=-1) - shift @ to_photo
        moved = cv2.remap(photo, source.astype(np.float32), None, cv2.INTER_CUBIC, None, 1)
        shade = np.sum([amount * _wrinkles(au, random) for au, amount in amounts.items()], axis=0)
        return (moved * np.exp(-_look_up(shade, place))[..., None]).clip(0, 255).astype(np.uint8)


def _to_map(places: Floats) -> NDArray[np.float32]:
    return ((places + _HALF_CM) * _PX_PER_CM).astype(np.float32)


def _look_up(field: Floats, places: Floats) -> Floats:
    return np.asarray(cv2.remap(field, _to_map(places), None, cv2.INTER_LINEAR), np.float32)


def _spread(places: Floats, values: Floats) -> Floats:
    """A smooth map through scattered values, which fades to 0 away from them."""
    columns, rows = _to_map(places).round().astype(int).clip(0, _MAP_PX - 1).T
    sums = np.zeros((_MAP_PX, _MAP_PX, 3), np.float32)
    np.add.at(sums, (rows, columns), np.c_[values, np.ones(len(values))])
    smooth = np.asarray(cv2.GaussianBlur(sums, (0, 0), 0.25 * _PX_PER_CM), np.float32)
    return smooth[..., :2] / (smooth[..., 2:] + 1e-3)


def _wrinkles(au: str, random: np.random.Generator) -> Floats:
    """How much each place darkens. Faces wrinkle in different places and by different amounts."""
    shade = np.zeros((_MAP_PX, _MAP_PX), np.float32)
    for line, width_cm, darkness in _WRINKLES[au]:
        stroke = np.zeros_like(shade)
        for side in (-1, 1):
            points = (line + random.normal(0, 0.12, (len(line), 2))) * (side, 1)
            cv2.polylines(stroke, [_to_map(points).round().astype(np.int32)], False, 1)
        sigma = width_cm * _PX_PER_CM * random.uniform(0.7, 1.4)
        # A crease is dark, and the skin that bunches beside it is bright.
        crease = cv2.GaussianBlur(stroke, (0, 0), sigma)
        ridge = cv2.GaussianBlur(stroke, (0, 0), 2.5 * sigma)
        shade += (crease - 0.6 * ridge) * 2.4 * sigma * darkness * random.uniform(0.2, 1.8)
    return shade


def _thin_plate(points: Floats, values: Floats, grid: Floats) -> Floats:
    """The smoothest surface near `values` at `points`, sampled on `grid`."""

    def basis(at: Floats) -> Floats:
        squared = ((at[:, None] - points) ** 2).sum(axis=-1) / 100**2
        columns: Floats = np.c_[squared * np.log(squared + 1e-12), at / 100, np.ones(len(at))]
        return columns

    count = len(points)
    top = basis(points) + 0.01 * np.eye(count, count + 3)
    system = np.vstack([top, np.c_[top[:, count:].T, np.zeros((3, 3))]])
    weights = np.linalg.solve(system, np.vstack([values, np.zeros((3, 2))]))
    return np.asarray(basis(grid.reshape(-1, 2)) @ weights, np.float32).reshape(grid.shape)
