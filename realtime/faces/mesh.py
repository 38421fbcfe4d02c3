"""Fits MediaPipe's 468 landmarks to a face, and measures the face from them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ..picture import Picture, Square
from .litert import Network, Outputs, PatchNetwork

_MIN_LOGIT = 0.0
_NEW_FACE_LOGIT = 2.2
"""Confidences of 0.5 to keep a face, and 0.9 to accept a new one."""
_UPRIGHT_LOGIT = 14.0
"""The network also fits a face that is upside down, as if it were upright, but scores it lower."""
_MARGIN = 1.5
"""The network expects the face's box with a quarter more on each side."""
_MAX_PASSES = 3
_SETTLED = 0.08
"""A fit is repeated while the face lies off its region's centre or size by more than this share."""
_MAX_EYE_SPREAD = 0.88
"""The eyes' distance over that from the forehead to the nose's base is 0.5 to 0.8 in real faces.
More is a fit that took one eye from each of two faces, which the network does with confidence."""

# The corners of the eye on the picture's left, then of the other. Lids would move with a blink.
_EYE_CORNERS = [[33, 133], [362, 263]]
_LIP_CORNERS = [61, 291]
# Rigid points, in mirrored pairs and down the midline.
_PICTURE_LEFT, _PICTURE_RIGHT = [33, 133, 234, 127], [263, 362, 454, 356]
_FOREHEAD, _NOSE_BASE = [10, 109, 338], [2, 98, 327]
_ANCHORING = [*_EYE_CORNERS[0], *_EYE_CORNERS[1], *_NOSE_BASE, *_LIP_CORNERS, 0]
_TO_ANCHORS = np.repeat(np.diag([1 / 2, 1 / 2, 1 / 6]), [2, 2, 6], axis=1)


@dataclass(frozen=True, slots=True)
class Landmarks:
    points: NDArray[np.float64]
    """(468, 3): x and y in the upright picture, and depth away from the camera, all in pixels."""
    logit: float
    region: Square
    """Where to look for this face in the next frame."""

    @property
    def confidence(self) -> float:
        return 0.5 + 0.5 * math.tanh(self.logit / 2)

    @property
    def anchors(self) -> NDArray[np.float64]:
        return anchors_of(self.points)

    def moved_to(self, region: Square) -> Landmarks:
        """The same face, shifted, turned and scaled along with its region."""
        old = self.region
        scale, turn = region.side / old.side, region.angle_rad - old.angle_rad
        cos, sin = scale * math.cos(turn), scale * math.sin(turn)
        matrix = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, scale]])
        shift = (region.x - cos * old.x + sin * old.y, region.y - sin * old.x - cos * old.y, 0)
        return Landmarks(self.points @ matrix + shift, self.logit, region)

    def box(self, picture: Picture) -> tuple[float, float, float, float]:
        """Left, top, width and height of the part of the face that lies in the picture."""
        xs, ys = self.points[:, 0], self.points[:, 1]
        left, top = max(float(xs.min()), 0.0), max(float(ys.min()), 0.0)
        right, bottom = min(float(xs.max()), picture.width), min(float(ys.max()), picture.height)
        return left, top, max(right - left, 0.0), max(bottom - top, 0.0)

    def is_inside(self, picture: Picture) -> bool:
        """Whether the picture holds both eyes and the mouth."""
        corners = self.points[[*_EYE_CORNERS[0], *_EYE_CORNERS[1], *_LIP_CORNERS]].tolist()
        return all(0 <= x <= picture.width and 0 <= y <= picture.height for x, y, _ in corners)

    def pose_deg(self) -> tuple[float, float, float]:
        """Yaw (to the picture's right), pitch (up) and roll (clockwise) from the line of sight."""
        ax, ay, az = (self.points[_PICTURE_RIGHT] - self.points[_PICTURE_LEFT]).sum(axis=0).tolist()
        dx, dy, dz = (self.points[_NOSE_BASE] - self.points[_FOREHEAD]).sum(axis=0).tolist()
        # Undo the roll, then the yaw; what leans the downward line after that is pitch.
        roll = math.atan2(ay, ax)
        yaw = math.atan2(az, math.hypot(ax, ay))
        dx, dy = (
            dx * math.cos(roll) + dy * math.sin(roll),
            dy * math.cos(roll) - dx * math.sin(roll),
        )
        pitch = math.atan2(dx * math.sin(yaw) - dz * math.cos(yaw), dy)
        return math.degrees(yaw), math.degrees(pitch), math.degrees(roll)


def landmark_network() -> Network:
    return Network("face_landmark", black=0)


class Mesh:
    def __init__(self, network: PatchNetwork | None = None) -> None:
        self._network = network or landmark_network()

    def fit_new(self, picture: Picture, proposal: Square) -> Landmarks | None:
        """The face that a detector proposed, either way up, if it clearly is one."""
        face = self.fit(picture, proposal, min_passes=2)
        if face and face.logit < _UPRIGHT_LOGIT:
            inverted = replace(face.region, angle_rad=face.region.angle_rad + math.pi)
            other = self.fit(picture, inverted, min_passes=_MAX_PASSES)
            if other and other.logit > face.logit:
                face = other
        return face if face and face.logit >= _NEW_FACE_LOGIT else None

    def fit(self, picture: Picture, region: Square, min_passes: int = 1) -> Landmarks | None:
        """The face in `region`, or None if there is none."""
        return self.fit_each(picture, [region], min_passes)[0]

    def fit_each(
        self, picture: Picture, regions: Sequence[Square], min_passes: int = 1
    ) -> list[Landmarks | None]:
        """As `fit`, with one batch for each pass."""
        faces: list[Landmarks | None] = [None] * len(regions)
        unsettled = dict(enumerate(regions))
        for done in range(1, _MAX_PASSES + 1):
            patches = [picture.rgb(region, self._network.size) for region in unsettled.values()]
            fitted = zip(unsettled.items(), self._network.each(patches), strict=True)
            unsettled = {}
            for (index, region), outputs in fitted:
                if face := self._place(outputs, region):
                    moved = max(region.offset(face.region), region.size_change(face.region))
                    if done < min_passes or moved >= _SETTLED:
                        unsettled[index] = face.region
                faces[index] = face
            if not unsettled:
                break
        return faces

    def _place(self, outputs: Outputs, region: Square) -> Landmarks | None:
        size = self._network.size
        coordinates, logit = outputs
        if logit.item() < _MIN_LOGIT:
            return None
        to_picture = region.from_patch(size)
        origin = (to_picture[0, 2], to_picture[1, 2], 0.0)
        to_picture[:, 2] = (0, 0, region.side / size)
        points = coordinates.reshape(-1, 3) @ to_picture.T + origin
        face = Landmarks(points, logit.item(), region_around(points))
        height = math.dist(points[_FOREHEAD[0]].tolist(), points[_NOSE_BASE[0]].tolist())
        return face if math.dist(*face.anchors[:2].tolist()) < _MAX_EYE_SPREAD * height else None


def anchors_of(points: NDArray[np.floating]) -> NDArray[np.float64]:
    """(3, 3): the eye centres, and a point between the nose and the mouth."""
    return np.asarray(_TO_ANCHORS @ points[_ANCHORING])


def region_around(points: NDArray[np.float64]) -> Square:
    """The region in which the network best sees the face with these landmarks."""
    dx, dy, _ = (points[_EYE_CORNERS[1][1]] - points[_EYE_CORNERS[0][0]]).tolist()
    roll = math.atan2(dy, dx)
    cos, sin = math.cos(roll), math.sin(roll)
    level = np.array([[cos, sin, 0], [-sin, cos, 0]]) @ points.T
    (left, top), (right, bottom) = level.min(axis=1).tolist(), level.max(axis=1).tolist()
    x, y = (left + right) / 2, (top + bottom) / 2
    side = max(right - left, bottom - top) * _MARGIN
    return Square(x * cos - y * sin, x * sin + y * cos, side, roll)
