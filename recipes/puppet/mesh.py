"""MediaPipe's landmarks as a sheet of triangles, with the lips and lids as slits in it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import RBFInterpolator
from scipy.spatial import Delaunay

from .ict import Floats, IctHead

FACE_POINTS = 468
"""The landmarks after these are the irises'."""
UPPER_LIP = np.array(
    [
        [78, 191, 80, 81, 82, 13, 312, 311, 310, 415, 308],
        [62, 183, 42, 41, 38, 12, 268, 271, 272, 407, 292],
        [76, 184, 74, 73, 72, 11, 302, 303, 304, 408, 306],
        [61, 185, 40, 39, 37, 0, 267, 269, 270, 409, 291],
    ]
)
LOWER_LIP = np.array(
    [
        [78, 95, 88, 178, 87, 14, 317, 402, 318, 324, 308],
        [62, 96, 89, 179, 86, 15, 316, 403, 319, 325, 292],
        [76, 77, 90, 180, 85, 16, 315, 404, 320, 307, 306],
        [61, 146, 91, 181, 84, 17, 314, 405, 321, 375, 291],
    ]
)
"""Four lines each, from the inner edge to the outer."""
UPPER_LIDS = np.array(
    [[33, 246, 161, 160, 159, 158, 157, 173, 133], [263, 466, 388, 387, 386, 385, 384, 398, 362]]
)
LOWER_LIDS = np.array(
    [[33, 7, 163, 144, 145, 153, 154, 155, 133], [263, 249, 390, 373, 374, 380, 381, 382, 362]]
)
_OVAL = [10, 297, 284, 389, 454, 361, 397, 379, 400, 152, 176, 150, 172, 132, 234, 162, 54, 67]
_RINGS = (1.5, 4.0)
"""Points that never move, at these multiples of the face's outline."""
_IN_ICT = {
    **{0: 127, 4: 58, 8: 152, 12: 288, 16: 356, 17: 70, 19: 105, 21: 107, 22: 336, 24: 334},
    **{26: 300, 27: 168, 30: 4, 31: 98, 33: 2, 35: 327, 36: 33, 39: 133, 42: 362, 45: 263},
    **{37: 160, 38: 158, 40: 153, 41: 144, 43: 385, 44: 387, 46: 373, 47: 380},
    **{48: 61, 51: 0, 54: 291, 57: 17, 62: 13},
}
"""Of the usual 68 points, those with a match among MediaPipe's."""


def with_rings(landmarks: Floats) -> Floats:
    oval = landmarks[_OVAL]
    centre = oval.mean(axis=0)
    rings = [centre + (oval - centre) * ring for ring in _RINGS]
    return np.concatenate([landmarks[:FACE_POINTS], *rings])


def pose_of(shape: Floats, landmarks: Floats) -> tuple[Floats, Floats]:
    """The matrix, a turn times a scale, and the shift that best take `shape` to `landmarks`."""
    own, seen = shape[:FACE_POINTS], landmarks[:FACE_POINTS]
    centred = own - own.mean(axis=0)
    left, sizes, right = np.linalg.svd(centred.T @ (seen - seen.mean(axis=0)))
    matrix = left @ right * sizes.sum() / (centred**2).sum()
    return matrix, seen.mean(axis=0) - own.mean(axis=0) @ matrix


@dataclass(frozen=True)
class Edge:
    """A lip's or a lid's edge."""

    points: NDArray[np.intp]
    followers: Floats
    """(all points, its points): how much of each one's movement the skin beside it takes on."""


class FaceMesh:
    """The mean of some resting faces' landmarks, in centimetres."""

    def __init__(self, resting: Floats, head: IctHead) -> None:
        first = resting[0] * (1, -1, -1)
        mean = _mean_shape(_mean_shape(first, resting), resting)
        self.shape = _facing_front(mean)
        matched = self.shape[list(_IN_ICT.values()), :2]
        to_ict = RBFInterpolator(matched, head.landmarks[list(_IN_ICT)], smoothing=0.02)
        face = to_ict(self.shape[:, :2])
        # Shut lips share one line. Parted a little, each has its own skin and its own triangles.
        middle = (face[UPPER_LIP[0], 1] + face[LOWER_LIP[0], 1]) / 2
        for lip, side in ((UPPER_LIP, 1), (LOWER_LIP, -1)):
            inner, outer = middle + side * 0.12 * np.hanning(13)[1:-1] ** 0.5, face[lip[3], 1]
            face[lip[:, 1:-1], 1] = np.linspace(inner, outer, 4)[:, 1:-1]
            face[lip[1:3, 1:-1], 0] = face[lip[0, 1:-1], 0]
        self.places = with_rings(face)
        triangles = Delaunay(self.places).simplices
        upper, lower = (np.isin(triangles, lip[:, 1:-1]) for lip in (UPPER_LIP, LOWER_LIP))
        in_mouth = upper.any(axis=1) & lower.any(axis=1)
        self.skin, self.mouth = triangles[~in_mouth], triangles[in_mouth]
        self.lips = self._edge(UPPER_LIP[0], 1, 1.3), self._edge(LOWER_LIP[0], -1, 2.2)
        self.outlines = self._edge(UPPER_LIP[3], 1, 0.9), self._edge(LOWER_LIP[3], -1, 1.4)
        self.lids = [
            (self._edge(upper, 1, 0.55), self._edge(lower, -1, 0.8))
            for upper, lower in zip(UPPER_LIDS, LOWER_LIDS, strict=True)
        ]

    def _edge(self, points: NDArray[np.intp], side: int, reach_cm: float) -> Edge:
        """The skin on one `side` of it follows, 1 being above."""
        x, y = self.places.T
        order = np.argsort(x[points])
        along = np.stack([np.interp(x, x[points][order], row[order]) for row in np.eye(len(order))])
        beyond = side * (y - y[points] @ along)
        aside = np.maximum(x[points].min() - x, x - x[points].max()).clip(min=0)
        follows = (beyond > -1e-6) * np.exp(-(beyond**2 + 4 * aside**2) / reach_cm**2)
        return Edge(points, (along * follows).T)


def _mean_shape(shape: Floats, faces: Floats) -> Floats:
    poses = (pose_of(shape, face) for face in faces)
    undone = [(f - shift) @ np.linalg.inv(m) for f, (m, shift) in zip(faces, poses, strict=True)]
    return np.asarray(np.mean(undone, axis=0))[:FACE_POINTS]


def _facing_front(shape: Floats) -> Floats:
    """Level and upright, with the eyes 6.3 cm apart."""
    left, right = (shape[lids[[0, -1]]].mean(axis=0) for lids in UPPER_LIDS)
    across, up = right - left, shape[10] - shape[152]
    front = np.cross(across, up)
    axes = np.stack([across, np.cross(front, across), front], axis=1)
    turned = (shape - (left + right) / 2) @ (axes / np.linalg.norm(axes, axis=0))
    return np.asarray(turned * 6.3 / np.linalg.norm(across) + (0, 3.4, 0))
