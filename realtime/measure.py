"""Measures a tracked face, and decides whether its AUs can be read."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from ..engines import CropSpec
from .align import crop_region
from .faces import Landmarks
from .picture import Picture, Pixels
from .results import Box, Face, Status

_MIN_EYE_DISTANCE_PX = 18
"""A face about 40 px wide. Below it, a closed lid or a raised lip moves less than a pixel."""
_MAX_YAW_DEG = 45
_MAX_PITCH_DEG = 35


@dataclass(frozen=True, slots=True)
class Measured:
    """A face before inference."""

    face_id: int
    status: Status
    confidence: float
    box: Box
    pose_deg: tuple[float, float, float]
    crop: Pixels | None
    """Present when `status` is ok."""

    def with_aus(self, aus: Mapping[str, float]) -> Face:
        return Face(self.face_id, self.status, self.confidence, self.box, *self.pose_deg, aus)


def measure(face_id: int, face: Landmarks, picture: Picture, spec: CropSpec) -> Measured:
    eyes = face.eyes
    yaw, pitch, roll = face.pose_deg()
    crop = None
    if math.dist(*eyes.tolist()) < _MIN_EYE_DISTANCE_PX:
        status = Status.TOO_SMALL
    elif abs(yaw) > _MAX_YAW_DEG or abs(pitch) > _MAX_PITCH_DEG or not face.is_inside(picture):
        status = Status.TURNED_AWAY
    else:
        status = Status.OK
        crop = picture.grey(crop_region(eyes, spec), spec.size_px)
    box = Box(*face.box(picture))
    return Measured(face_id, status, face.confidence, box, (yaw, pitch, roll), crop)
