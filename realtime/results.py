"""What the pipeline gives for each frame."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from .picture import Picture


class Status(StrEnum):
    OK = "ok"
    NO_FACE = "no_face"
    """Only in a table, as the row of a frame without faces."""
    TOO_SMALL = "too_small"
    TURNED_AWAY = "turned_away"
    """Turned too far, or with an eye or the mouth outside the picture."""


@dataclass(frozen=True, slots=True)
class Box:
    """Pixels in the upright frame, from its top left corner."""

    x: float
    y: float
    w: float
    h: float


@dataclass(frozen=True, slots=True)
class Face:
    face_id: int
    """Stable while this person is tracked, and never given to another."""
    status: Status
    confidence: float
    """From 0 to 1, that this is a face. It says nothing of the intensities."""
    box: Box
    yaw_deg: float
    """Positive when the face turns to the picture's right."""
    pitch_deg: float
    """Positive when it turns up."""
    roll_deg: float
    """Positive when it leans clockwise in the picture."""
    aus: Mapping[str, float]
    """Intensities from 0 to 5 by name, such as "AU12". All are NaN unless `status` is ok."""
    calibrated: bool = False
    """Whether they are measured from a profile's neutral face."""


@dataclass(frozen=True, slots=True)
class FrameResult:
    frame: int
    """From 0. A number is skipped for each frame that was dropped (live) or damaged."""
    time_s: float
    """Since the first frame, from the frame's own timestamp."""
    faces: tuple[Face, ...]
    """In order of ID; empty when there is none."""
    source: str
    """The file, camera or URL, without any password."""
    unix_time_s: float
    """When this computer read the frame."""
    picture: Picture | None = field(default=None, compare=False, repr=False)
    """Only where a view of the video was asked for."""
