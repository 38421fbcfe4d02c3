"""Follows each face from frame to frame, and gives it an ID once it has proved to be one."""

import functools
import itertools
import threading
from collections import deque
from collections.abc import Iterable, Iterator

from ...facs import InputError
from ..picture import Picture, Square
from ..sources import Frame
from .detector import Detector
from .identity import Person
from .litert import PatchNetwork
from .mesh import Landmarks, Mesh
from .search import Search
from .track import BEYOND_DOUBT, Fit, Track

MAX_FACES = 100
"""In one frame."""

_CONFIRM_FRAMES = 3
_CONFIRM_S = 0.15
"""A face counts once it has lasted that many frames, or this long where frames are few."""
_SAME_PLACE = 0.33
"""Two regions this close hold one face, or one that hides much of the other."""
_TOUCHING = 0.5
"""Faces this close overlap, and a sudden change in one is the other passing in front."""
_LOOK_AGAIN_S = 1.0
"""How long each frame is searched where a face was lost."""
_BRIEF_STEP_S = 1 / 20
"""Where frames are this close, a face that joins others may start one frame late."""
_MIN_STEP_S = 1 / 1000
"""The tracker's clock moves by this at least, so that it outlives timestamps that stand still."""


class FaceNetworks:
    """Loaded once, for any number of trackers in any threads."""

    def __init__(self, landmarks: PatchNetwork | None = None) -> None:
        self.near, self.mesh = Detector.near(), Mesh(landmarks)
        self._far = functools.lru_cache(maxsize=5)(Detector.far)
        self._loading = threading.Lock()

    def far(self, shape: tuple[int, int]) -> Detector:
        with self._loading:
            return self._far(shape)


_Sightings = list[tuple[Track, Person, Landmarks]]


class Tracker:
    """The faces of one source."""

    def __init__(self, networks: FaceNetworks) -> None:
        self._mesh = networks.mesh
        self._search = Search(networks.near, networks.far)
        self._tracks: list[Track] = []
        self._lost: list[Person] = []
        self._ids = itertools.count()
        self._time_s = self._clock_s = 0.0
        self._connection = 0

    def track(self, frames: Iterable[Frame]) -> Iterator[tuple[Frame, dict[int, Landmarks]]]:
        """Yield every frame with its faces by ID.

        While a new face awaits confirmation, its frames wait too, so that it has no missing start.
        """
        held: deque[tuple[Frame, _Sightings]] = deque()
        for frame in frames:
            searched = self._update(frame)
            held.append((frame, [(track, track.person, track.face) for track in self._tracks]))
            while held and all(t.confirmed or t not in self._tracks for t, _, _ in held[0][1]):
                yield self._label(*held.popleft())
            # A routine search takes longer than all the rest, so no reading waits for it.
            if not searched:
                self._discover(frame.picture, [])
        # No later frame can speak against these. This is also what confirms a face in a still.
        for track in self._tracks:
            track.confirmed = True
        while held:
            yield self._label(*held.popleft())

    def _label(self, frame: Frame, sightings: _Sightings) -> tuple[Frame, dict[int, Landmarks]]:
        faces = {}
        for track, person, face in sorted(sightings, key=lambda sighting: sighting[2].region.x):
            if track.confirmed:
                if person.face_id is None:
                    person.face_id = next(self._ids)
                faces[person.face_id] = face
        return frame, dict(sorted(faces.items()))

    def _update(self, frame: Frame) -> bool:
        """Whether it has also searched the frame for new faces."""
        step_s = max(frame.time_s - self._time_s, _MIN_STEP_S)
        self._clock_s += step_s
        self._time_s = frame.time_s
        if frame.connection != self._connection:
            # Anyone may have taken a face's place during an outage.
            self._lost += [track.person for track in self._tracks if track.confirmed]
            self._tracks, self._connection = [], frame.connection
        self._lost = [person for person in self._lost if not person.is_forgotten(self._clock_s)]
        for track in self._tracks:
            track.confirmed |= self._clock_s - track.since_s >= _CONFIRM_S
        ended = self._follow(frame.picture)
        self._lost += [track.person for track in ended if track.confirmed]
        urgent = bool(ended or self._lost or not self._tracks) or step_s > _BRIEF_STEP_S
        if urgent:
            self._discover(frame.picture, ended)
        for track in self._tracks:
            track.confirmed |= track.frames >= _CONFIRM_FRAMES
            if track.person.face_id is None:
                track.person.reclaim_id(self._lost)
        return urgent

    def _follow(self, picture: Picture) -> list[Track]:
        """Move each track on to this picture, and return those that end here."""
        before, self._tracks = self._tracks, []
        found = {track: track.carry(picture, self._clock_s) for track in before}
        if due := [track for track in before if not found[track]]:
            faces = self._mesh.fit_each(picture, [track.expected for track in due])
            for track, face in zip(due, faces, strict=True):
                found[track] = track.best_fit(face, picture, self._mesh)
        fits = [(track, fit) for track, fit in found.items() if fit]
        if len(fits) > 1:
            # Where people cross, the face in front stays with the track that it looks like.
            fits.sort(
                key=lambda pair: (not pair[0].confirmed, -pair[0].person.likeness(pair[1].look))
            )
        for track, fit in fits:
            reach = _SAME_PLACE if track.person.likeness(fit.look) >= BEYOND_DOUBT else _TOUCHING
            free = not self._is_taken(fit.face.region, reach)
            if free and track.accept(fit, picture, self._clock_s):
                self._tracks.append(track)
        return [track for track in before if track not in self._tracks]

    def _discover(self, picture: Picture, ended: list[Track]) -> None:
        recent = [p for p in self._lost if self._clock_s - p.last_seen_s < _LOOK_AGAIN_S]
        places = dict.fromkeys(p.region for p in (*recent, *(track.person for track in ended)))
        around = [region for region in places if not self._is_taken(region)]
        sweep = any(track.confirmed for track in ended)
        for region in self._search.propose(picture, self._clock_s, not self._tracks, sweep, around):
            face = None if self._is_taken(region) else self._mesh.fit_new(picture, region)
            if face and not self._is_taken(face.region):
                self._start(Fit.of(face, picture), ended)

    def _start(self, fit: Fit, ended: list[Track]) -> None:
        region = fit.face.region
        # After a cut, a face in the same place is someone else's, but needs no new proof,
        # unless a neighbour may be hiding part of it.
        track = next((t for t in ended if t.face.region.offset(region) < _SAME_PLACE), None)
        if track is None or self._is_taken(region, reach=1.0):
            track = Track(fit, self._clock_s)
        else:
            ended.remove(track)
            track.restart(fit, self._clock_s)
        self._tracks.append(track)
        if len(self._tracks) > MAX_FACES:
            raise InputError(f"A frame shows over {MAX_FACES} faces, the limit. Crop it to fewer.")

    def _is_taken(self, region: Square, reach: float = _SAME_PLACE) -> bool:
        return any(region.offset(track.face.region) < reach for track in self._tracks)
