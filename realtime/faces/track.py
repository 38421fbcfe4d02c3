"""One face, followed from one frame to the next."""

import itertools
import math
from dataclasses import dataclass, replace
from typing import Self

from ..picture import Picture, Pixels
from .drift import THUMBNAIL_PX, Anchor
from .identity import Look, Person, describe
from .mesh import Landmarks, Mesh

BEYOND_DOUBT = 0.85
"""A fit that looks less like the last one is tried again from other regions."""
_MOVING = 0.01
"""A step shorter than this share of the region is landmark noise, and predicts nothing."""


@dataclass(frozen=True, slots=True)
class Fit:
    """Where a face seems to be in a new picture."""

    face: Landmarks
    look: Look
    thumbnail: Pixels | None
    """None when the landmarks were carried over, not fitted."""

    @classmethod
    def of(cls, face: Landmarks, picture: Picture) -> Self:
        thumbnail = picture.grey(face.region, THUMBNAIL_PX)
        return cls(face, describe(thumbnail), thumbnail)


class Track:
    def __init__(self, fit: Fit, clock_s: float) -> None:
        self.since_s = clock_s
        self.frames = 0
        self.confirmed = False
        self.restart(fit, clock_s)

    def restart(self, fit: Fit, clock_s: float) -> None:
        """Go on with a face that may be someone else's."""
        self.face = fit.face
        self.person = Person(fit.look, fit.face.region, clock_s)
        self._anchor: Anchor | None = None
        self._move_to(fit, clock_s)

    def carry(self, picture: Picture, clock_s: float) -> Fit | None:
        """The last fit, moved along, unless the face needs a new one."""
        carried = self._anchor and self._anchor.carry(picture, self.expected, clock_s)
        return Fit(carried, self.person.look, None) if carried else None

    def best_fit(self, first: Landmarks | None, picture: Picture, mesh: Mesh) -> Fit | None:
        """The fit that looks most like the last. Nearly always `first`, at `expected`, will do."""
        last = self.face.region
        # The tight region leaves out a neighbour who has drawn the fit aside.
        _, *others = dict.fromkeys([self.expected, last, replace(last, side=0.8 * last.side)])
        best, best_likeness = None, -math.inf
        for face in itertools.chain([first], (mesh.fit(picture, region) for region in others)):
            if face:
                fit = Fit.of(face, picture)
                if (alike := self.person.likeness(fit.look)) > best_likeness:
                    best, best_likeness = fit, alike
            if best_likeness >= BEYOND_DOUBT:
                break
        return best

    def accept(self, fit: Fit, picture: Picture, clock_s: float) -> bool:
        """Move on to `fit`, unless it seems to be of someone else."""
        same = self.person.follow(picture, fit.look, fit.face.region, clock_s)
        if same:
            self._move_to(fit, clock_s)
        return same

    def _move_to(self, fit: Fit, clock_s: float) -> None:
        old, new = self.face.region, fit.face.region
        ahead = replace(new, x=2 * new.x - old.x, y=2 * new.y - old.y)
        self.expected = ahead if old.offset(new) > _MOVING else new
        self.face = fit.face
        self.frames += 1
        # Only fits of its own may confirm a face.
        if fit.thumbnail is not None and self.confirmed:
            self._anchor = Anchor(fit.face, fit.thumbnail, clock_s)
