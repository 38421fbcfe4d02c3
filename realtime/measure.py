"""Measures a tracked face, and decides whether its AUs can be read."""

import math

from ..engines import Model
from .align import crop_region
from .faces import Landmarks
from .picture import Picture, Pixels
from .results import Box, Face, Status

_MIN_EYE_DISTANCE_PX = 18
"""A face about 40 px wide. Below it, a closed lid or a raised lip moves less than a pixel."""
_MAX_YAW_DEG = 45
_MAX_PITCH_DEG = 35


def measure(
    face_id: int, face: Landmarks, picture: Picture, model: Model
) -> tuple[Face, Pixels | None]:
    """The face with its AUs still unread, and its crop if they can be read."""
    eyes = face.eyes
    yaw, pitch, roll = face.pose_deg()
    crop = None
    if math.dist(*eyes.tolist()) < _MIN_EYE_DISTANCE_PX:
        status = Status.TOO_SMALL
    elif abs(yaw) > _MAX_YAW_DEG or abs(pitch) > _MAX_PITCH_DEG or not face.is_inside(picture):
        status = Status.TURNED_AWAY
    else:
        status = Status.OK
        crop = picture.grey(crop_region(eyes, model.crop), model.crop.size_px)
    box = Box(*face.box(picture))
    unread = dict.fromkeys(model.aus, math.nan)
    return Face(face_id, status, face.confidence, box, yaw, pitch, roll, unread), crop
