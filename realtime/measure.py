"""Measures a tracked face, and decides whether its AUs can be read."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence

from ..engines import Crops, CropSpec
from .align import crop_region
from .faces import FaceNetworks, Landmarks, Tracker
from .picture import Picture, Pixels, Region
from .results import Box, Face, Status
from .sources import Frame

_MIN_EYE_DISTANCE_PX = 18
"""A face about 40 px wide. Below it, a closed lid or a raised lip moves less than a pixel."""
_MAX_YAW_DEG = 45
_MAX_PITCH_DEG = 35

Cut = Callable[[Picture, Region, int], Pixels]


def measure_frames(
    frames: Iterable[Frame],
    networks: FaceNetworks,
    specs: Sequence[CropSpec],
    aus: Sequence[str],
    cut: Cut = Picture.grey,
) -> Iterator[tuple[Frame, list[tuple[Face, Crops]]]]:
    """Track the faces of one source, and measure each."""
    for frame, tracked in Tracker(networks).track(frames):
        yield (
            frame,
            [measure(key, fit, frame.picture, specs, aus, cut) for key, fit in tracked.items()],
        )


def measure(
    face_id: int,
    face: Landmarks,
    picture: Picture,
    specs: Iterable[CropSpec],
    aus: Iterable[str],
    cut: Cut,
) -> tuple[Face, Crops]:
    """The face with its AUs still unread, and its crops if they can be read."""
    anchors = face.anchors
    yaw, pitch, roll = face.pose_deg()
    crops = {}
    if math.dist(*anchors[:2].tolist()) < _MIN_EYE_DISTANCE_PX:
        status = Status.TOO_SMALL
    elif abs(yaw) > _MAX_YAW_DEG or abs(pitch) > _MAX_PITCH_DEG or not face.is_inside(picture):
        status = Status.TURNED_AWAY
    else:
        status = Status.OK
        crops = {spec: cut(picture, crop_region(anchors, spec), spec.size_px) for spec in specs}
    box = Box(*face.box(picture))
    unread = dict.fromkeys(aus, math.nan)
    return Face(face_id, status, face.confidence, box, yaw, pitch, roll, unread), crops
