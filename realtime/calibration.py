"""Takes a person's neutral face from a photo, a span of video or a camera."""

import itertools
import math
import threading
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing

import numpy as np
from numpy.typing import NDArray

from ..engines import Engine
from ..facs import AU_NAMES, InputError
from .faces import FaceNetworks
from .measure import measure_frames
from .picture import Picture, Pixels
from .profile import STORED, Profile
from .sources import Frame, Source
from .subject_face import SubjectFace

_LIVE_SPAN_S = 3.0
_SETTLING_S = 1.0
"""A camera's exposure, and the person, take this long to settle."""
_MAX_SPAN_S = 60
_MAX_FRAMES = 120 * _MAX_SPAN_S
_JUDGED, _KEPT = 300, 9
_PLAIN_AUS, _PLAIN_LIMIT, _OTHER_LIMIT = ("AU06", "AU12", "AU25", "AU26", "AU45"), 2.0, 4.0
"""A face that reads this much is not at rest. A face's shape alone can raise the other AUs, and
those faces are the ones that need a profile."""
_STEADY = 1.0
"""How far a frame may be from the span's median, in every AU, and still count as the same face."""


def take_neutral(
    source: Source,
    networks: FaceNetworks,
    engine: Engine,
    start_s: float | None,
    end_s: float | None,
    force: bool,
) -> Profile:
    """As `Analyzer.calibrate`."""
    if not 0 <= (start_s or 0) < (math.inf if end_s is None else end_s):
        raise InputError("The span must start at 0 s or later, and end after it starts.")
    with closing(source.frames(threading.Event())) as frames:
        pictures = _subject(_span(frames, source, start_s, end_s), networks, source.name)
    seen = Profile(np.stack(_spread(pictures, _JUDGED)))
    readings = seen.readings(engine)
    if not force and (raised := raised_au(readings, engine.models.aus)):
        raise InputError(
            f"The face in {source.name} is not at rest: {raised}. "
            "Give a relaxed face, or --force if this is how it rests."
        )
    if not force and keeps_changing(readings):
        raise InputError(
            f"The face in {source.name} keeps changing. Give --start and --end for a few "
            "seconds in which it is relaxed and silent."
        )
    distances = _distances(readings)
    # The calmer half has no blinks.
    calm = list(seen.pictures[distances <= np.median(distances)])
    return Profile(np.stack(_spread(calm, _KEPT)))


def raised_au(readings: NDArray[np.float64], aus: Sequence[str]) -> str | None:
    """In words, an AU that shows these (moments, AUs) are not of a face at rest."""
    usual = np.median(readings, axis=0)
    over = usual - np.where(np.isin(aus, _PLAIN_AUS), _PLAIN_LIMIT, _OTHER_LIMIT)
    au, level = aus[int(over.argmax())], usual[over.argmax()]
    name = f" ({AU_NAMES[au].lower()})" if au in AU_NAMES else ""
    return f"{au}{name} reads {level:.1f}" if over.max() >= 0 else None


def keeps_changing(readings: NDArray[np.float64]) -> bool:
    return bool(np.median(_distances(readings)) > _STEADY)


def _distances(readings: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray(np.abs(readings - np.median(readings, axis=0)).max(axis=1))


def _span(
    frames: Iterable[Frame], source: Source, start_s: float | None, end_s: float | None
) -> Iterator[Frame]:
    too_long = InputError(
        f"A neutral face is taken from {_MAX_SPAN_S} s and {_MAX_FRAMES:,} frames at most. "
        "Give --start and --end for a few "
        f"seconds of {source.name} in which the face is relaxed."
    )
    count = itertools.count()
    for frame in frames:
        # A stream knows whether it is live only once it is open.
        open_ended = source.is_live and end_s is None
        first_s = _SETTLING_S if open_ended and start_s is None else start_s or 0
        last_s = first_s + _LIVE_SPAN_S if open_ended else end_s
        if (last_s or frame.time_s) - first_s > _MAX_SPAN_S:
            raise too_long
        if last_s and frame.time_s > last_s:
            return
        if frame.time_s >= first_s:
            if next(count) >= _MAX_FRAMES:
                raise too_long
            yield frame


def _subject(frames: Iterable[Frame], networks: FaceNetworks, name: str) -> list[Pixels]:
    """The pictures of the one person who is clearly in most of the frames."""
    subject, pictures = SubjectFace(), {}
    outcomes: Counter[str] = Counter()
    for frame, found in measure_frames(frames, networks, STORED, (), Picture.samples):
        chosen = subject.choose(frame.index, [face for face, _ in found])
        outcomes[chosen.status if chosen else "several faces" if found else "no_face"] += 1
        for face, crops in found:
            if face is chosen and crops:
                pictures[frame.index] = face.face_id, np.stack([crops[spec] for spec in STORED])
    if not outcomes:
        raise InputError(f"{name} has no frame in that span. Check --start and --end.")
    readable = [pictures[frame] for frame in subject.confirmed() if frame in pictures]
    for face_id, count in Counter(face_id for face_id, _ in readable).most_common(1):
        if 2 * count > outcomes.total():
            return [picture for owner, picture in readable if owner == face_id]
    cause = outcomes.most_common(1)[0][0].replace("ok", "several faces").replace("_", " ")
    raise InputError(
        f"{name} does not show one clear face ({cause}). Give a photo or a span of one person, "
        "near the camera and facing it."
    )


def _spread(pictures: list[Pixels], most: int) -> list[Pixels]:
    return pictures[:: math.ceil(len(pictures) / most)]
