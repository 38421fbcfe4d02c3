"""Keeps one participant's rows as one face, once the whole recording has been seen.

A tracker gives a face a new ID whenever it is in doubt. The participant is the place in the picture
that holds the most face for the longest, and every track that stays there. It is not recognition.
"""

import math
import pickle
import tempfile
from collections import defaultdict
from collections.abc import Generator, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..facs import DamagedInputError, InputError
from ..realtime import Box, FrameResult

_REACH = 1.25
"""In face widths, from the participant's usual place or from where they were last seen."""
_SIZE_RATIO = 1.5
_RIVAL = 0.6
"""Someone else who is this prominent leaves it unclear who the participant is."""
_CANDIDATES = 20


@dataclass
class _Track:
    frames: int = 0
    prominence: float = 0.0
    """The face's area, summed over its frames."""
    centre_sum: complex = 0j
    width_sum: float = 0.0
    first: tuple[int, complex] = (0, 0j)
    last: tuple[int, complex] = (0, 0j)
    """A frame, and the face's centre in it."""
    seen_with: set[int] = field(default_factory=set)

    def add(self, frame: int, box: Box, others: Iterable[int]) -> None:
        self.last = (frame, complex(box.x + box.w / 2, box.y + box.h / 2))
        self.first = self.first if self.frames else self.last
        self.frames += 1
        self.prominence += box.w * box.h
        self.centre_sum += self.last[1]
        self.width_sum += box.w
        self.seen_with.update(others)

    @property
    def width(self) -> float:
        return max(self.width_sum / self.frames, 1)

    def stays_near(self, place: complex, width: float) -> bool:
        """One who walks past is near a place for a moment, but comes and goes far from it."""
        alike = abs(math.log(self.width / width)) < math.log(_SIZE_RATIO)
        spots = (self.centre_sum / self.frames, self.first[1], self.last[1])
        usual, first, last = (abs(spot - place) / width for spot in spots)
        return alike and usual < _REACH and min(first, last) < _REACH


def one_person(results: Iterable[FrameResult], folder: Path) -> Generator[FrameResult]:
    """The same frames with only the participant, as face 0. They wait in a file in `folder`.

    Raises:
        InputError: Two people are about as prominent.
    """
    tracks: defaultdict[int, _Track] = defaultdict(_Track)
    damage, count, source = None, 0, ""
    with tempfile.TemporaryFile(dir=folder) as waiting:
        try:
            for result in results:
                pickle.dump(result, waiting)
                count, source = count + 1, result.source
                for face in result.faces:
                    tracks[face.face_id].add(
                        result.frame, face.box, (f.face_id for f in result.faces)
                    )
        except DamagedInputError as error:
            damage = error
        own = _participant(tracks, source)
        waiting.seek(0)
        for _ in range(count):
            result = pickle.load(waiting)
            faces = [replace(face, face_id=0) for face in result.faces if face.face_id in own]
            yield replace(result, faces=tuple(faces))
    if damage:
        raise damage


def _participant(tracks: dict[int, _Track], source: str) -> set[int]:
    ranked = sorted(tracks, key=lambda face_id: -tracks[face_id].prominence)
    people = [_same_place(seed, ranked, tracks) for seed in ranked[:_CANDIDATES]]

    def prominence(person: set[int]) -> float:
        return sum(tracks[face_id].prominence for face_id in person)

    own = max(people, key=prominence, default=set())
    if any(prominence(other - own) >= _RIVAL * prominence(own) for other in people):
        raise InputError(
            f"{source} shows two people, or one in two places, for about as long. Crop it to the "
            "participant, give --start and --end, or leave out --one-person."
        )
    return own


def _same_place(seed: int, ranked: list[int], tracks: dict[int, _Track]) -> set[int]:
    person, home = {seed}, tracks[seed]
    for face_id in ranked:
        track = tracks[face_id]
        before = [tracks[own].last for own in person if tracks[own].last[0] < track.first[0]]
        places = [home.centre_sum / home.frames]
        places += [max(before, key=lambda sighting: sighting[0])[1]] if before else []
        if not track.seen_with & person and any(track.stays_near(p, home.width) for p in places):
            person.add(face_id)
    return person
