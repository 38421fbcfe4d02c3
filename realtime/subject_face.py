"""Decides which face in a clip is its subject, once the whole clip has been seen."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from .results import Face

RIVAL = 0.6
"""Beside a face at least this share of its width, the largest is not clearly the subject."""


def clearly_largest(faces: Sequence[Face]) -> Face | None:
    by_size = sorted(faces, key=lambda face: -face.box.w)
    if not faces or (len(faces) > 1 and by_size[1].box.w >= RIVAL * by_size[0].box.w):
        return None
    return by_size[0]


class SubjectFace:
    """The subject is the clearly largest face, unless someone seen beside it is that more often.

    So a poster does not stand in while the subject looks away, nor does a passer-by.
    """

    def __init__(self) -> None:
        self._chosen: dict[int, int] = {}
        self._seen_with: defaultdict[int, set[int]] = defaultdict(set)

    def choose(self, frame: int, faces: Sequence[Face]) -> Face | None:
        """The face that may be the subject. Only `confirmed` can tell."""
        for face in faces:
            self._seen_with[face.face_id].update(other.face_id for other in faces)
        if chosen := clearly_largest(faces):
            self._chosen[frame] = chosen.face_id
        return chosen

    def confirmed(self) -> list[int]:
        """The frames in which the chosen face was the subject."""
        times = Counter(self._chosen.values())
        subjects = {
            face_id
            for face_id, count in times.items()
            if all(count > 2 * times[other] for other in self._seen_with[face_id] - {face_id})
        }
        return [frame for frame, face_id in self._chosen.items() if face_id in subjects]
