"""Takes a resting face in a photo through an episode."""

from collections import defaultdict
from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.typing import NDArray

from facsline.facs import MAX_INTENSITY
from facsline.realtime.align import crop_region
from facsline.realtime.faces.mesh import anchors_of

from ..expressions import Episode
from ..photos import WIDE
from .canvas import Canvas
from .ict import HALF_CM, MAP_PX, Floats, IctHead
from .lids import paint_lids
from .mesh import (
    FACE_POINTS,
    LOWER_LIDS,
    LOWER_LIP,
    UPPER_LIDS,
    UPPER_LIP,
    FaceMesh,
    pose_of,
    with_rings,
)
from .muscles import ONE_SIDED, PULLS, RELATIVE, WAYS
from .wrinkles import draw_wrinkles

_WRINKLED_FACES = 96
_LASTING = {"AU04": 0.3, "AU07": 0.7, "AU10": 0.4, "AU15": 0.5, "AU17": 0.7}
"""How deep an AU's creases can be at rest."""
_TURN_RAD = (0.09, 0.11, 0)
"""The spread of the pitch and the yaw from frame to frame, for a restless head."""
_PARTED_CM = 0.08
_OPENING = np.outer([0, 0.5, 0.75, 0.9, 0.98, 1, 0.98, 0.9, 0.75, 0.5, 0], [0, 1, 0])
"""The shape of the gap between parted lips."""
_EYES = np.r_[UPPER_LIDS.ravel(), LOWER_LIDS.ravel()]
_CHEEKS = [50, 280, 205, 425]


@dataclass
class _Peak:
    """All that an episode has changed at its peak."""

    movement: Floats
    shading: Floats
    relative: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))


class Puppet:
    def __init__(self, head: IctHead, mesh: FaceMesh, photo_px: int) -> None:
        self._mesh = mesh
        self._canvas = Canvas(mesh, photo_px, 2 * WIDE.size_px)
        names = {name for ways in WAYS.values() for way in ways for name in way}
        shapes = names - {*PULLS, *RELATIVE}
        on_face = (np.arange(len(mesh.places)) < FACE_POINTS)[:, None]
        self._movements = {name: on_face * head.movement(name, mesh.places) for name in shapes}
        self._movements |= {name: on_face * _pull(name, mesh.places) for name in PULLS}
        self._turnings = {name: head.turning(name) for name in shapes}
        self._identities = on_face * head.identities(mesh.places)
        random = np.random.default_rng(0)
        self._wrinkles = {
            au: [draw_wrinkles(au, random) for _ in range(_WRINKLED_FACES)] for au in WAYS
        }

    def act(
        self,
        photo: NDArray[np.uint8],
        landmarks: Floats,
        anchors: NDArray[np.float64],
        episode: Episode,
        random: np.random.Generator,
    ) -> tuple[list[NDArray[np.uint8]], list[float]]:
        """Each frame's crop, with margins, and how far its lips have parted in centimetres."""
        sources = with_rings(landmarks)
        matrix, shift = pose_of(self._mesh.shape, landmarks)
        px_per_cm = float(np.linalg.norm(matrix[0]))
        own = (sources - shift) @ np.linalg.inv(matrix)
        # Every frame is warped, the valley too, so that signs of warping tell nothing.
        rest = self._move(own, self._other_identity(random), defaultdict(float), False)
        peak = self._peak(episode, random)
        columns, rows = landmarks[_CHEEKS, :2].astype(int).clip(0, len(photo) - 1).T
        mouth_levels = photo[rows, columns].mean() * random.uniform(
            [0.6, 0.2, 0.05], [1.5, 0.7, 0.3]
        )
        self._canvas.shade(self._lines_of_age(random), peak.shading, mouth_levels)
        # The pipeline's landmarks follow a movement of the mouth only in part.
        following = random.uniform(0.5, 1)
        bite_cm, tone = random.uniform(-0.35, 0.1), random.uniform(0.75, 1.1)
        restless = random.random() < 0.4
        crops, gaps_cm = [], []
        for share in episode.shares:
            relative = defaultdict(float, {k: share * v for k, v in peak.relative.items()})
            moved = self._move(rest, share * peak.movement, relative, episode.parts_lips)
            painted = photo
            if relative["shut"] or relative["stare"] > 0.05:
                stare_px = relative["stare"] * px_per_cm
                painted = paint_lids(photo, landmarks - 0.5, relative["shut"], stare_px, tone)
            turning = _turning(rest, restless * random.normal(0, _TURN_RAD))
            seen = (moved + turning) @ matrix + shift
            shifts = anchors_of(rest + turning - own + following * (moved - rest)) @ matrix
            to_crop = np.linalg.inv(crop_region(anchors + shifts, WIDE).from_patch(2))
            positions = seen[:, :2] @ to_crop[:2, :2].T + to_crop[:2, 2] - 1
            depth = np.where(np.arange(len(seen)) < FACE_POINTS, seen[:, 2] / 1000, 0.5)
            gaps_cm.append(float((_lip_gaps(moved) - _lip_gaps(rest))[5, 1]))
            jaw_cm = 0.55 * share * episode.peaks.get("AU26", 0)
            fine = self._canvas.draw(
                painted,
                sources[:, :2],
                np.c_[positions, depth],
                (moved - rest[UPPER_LIP[0, 5]])[:, :2],
                (bite_cm, bite_cm - 0.1 - jaw_cm) if gaps_cm[-1] > _PARTED_CM else None,
                share,
            )
            halved = cv2.resize(fine, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
            crops.append(np.asarray(halved, np.uint8))
        return crops, gaps_cm

    def close(self) -> None:
        self._canvas.close()

    def _other_identity(self, random: np.random.Generator) -> Floats:
        weights = random.normal(0, random.uniform(0.1, 0.6), len(self._identities))
        change = np.tensordot(weights, self._identities, 1)
        change[:FACE_POINTS] -= change[_EYES].mean(axis=0)
        return np.asarray(change * (1, 1, 0))

    def _lines_of_age(self, random: np.random.Generator) -> Floats:
        """Creases that a face has at rest too, so that a crease alone does not make an AU."""
        depths = random.uniform(-0.6, 0.7, len(_LASTING)).clip(min=0) * list(_LASTING.values())
        return np.tensordot(depths, [self._some_wrinkles(au, random) for au in _LASTING], 1)

    def _some_wrinkles(self, au: str, random: np.random.Generator) -> Floats:
        return self._wrinkles[au][random.integers(_WRINKLED_FACES)]

    def _peak(self, episode: Episode, random: np.random.Generator) -> _Peak:
        places = self._mesh.places
        peak = _Peak(np.zeros((len(places), 3)), np.zeros((MAP_PX, MAP_PX), np.float32))
        lamp = random.normal([0, 0.45, 0.5], [0.3, 0.25, 0.15]).astype(np.float32)
        # Young skin hardly wrinkles, and soft light hides what there is.
        wrinkling = random.uniform(0.1, 1.15)
        map_x = np.linspace(-HALF_CM, HALF_CM, MAP_PX, dtype=np.float32)
        for au, level in episode.peaks.items():
            amount = level / MAX_INTENSITY * random.uniform(0.85, 1.15)
            lean, middle = random.normal(0, 0.13), 1.0
            if au in ONE_SIDED and random.random() < 0.2:
                lean, middle = random.choice([-0.6, 0.6]), 0.7
            shading = wrinkling * self._some_wrinkles(au, random)
            movement = np.zeros_like(peak.movement)
            for way, part in zip(WAYS[au], random.dirichlet([0.6] * len(WAYS[au])), strict=True):
                for name, full in way.items():
                    if name in RELATIVE:
                        peak.relative[name] += amount * part * full
                        continue
                    movement += part * full * self._movements[name]
                    if name in self._turnings:
                        shading += self._turnings[name] @ (float(part * full) * lamp)
            peak.movement += amount * (middle + lean * np.tanh(places[:, :1])) * movement
            peak.shading += amount * (middle + lean * np.tanh(map_x)) * shading
        peak.shading = peak.shading.clip(-0.9, 0.35)
        return peak

    def _move(
        self, rest: Floats, movement: Floats, relative: defaultdict[str, float], parts_lips: bool
    ) -> Floats:
        moved, mesh = rest + movement, self._mesh
        for upper, lower in mesh.lids:
            opening = moved[upper.points] - moved[lower.points]
            down, up = relative["upperLid"], relative["lowerLid"]
            # Lids meet, and do not cross.
            before = (rest[upper.points] - rest[lower.points])[4, 1]
            scale = min(1, max(opening[4, 1] - 0.15 * before, 0) / max((down + up) * before, 1e-6))
            moved += scale * (lower.followers * up - upper.followers * down) @ opening
        for lip, outline, own in zip(
            (UPPER_LIP, LOWER_LIP), mesh.outlines, ("thinUpper", "thinLower"), strict=True
        ):
            inwards = min(relative["thin"] + relative[own], 0.95) * (moved[lip[0]] - moved[lip])
            inwards[:, [0, -1]] = 0
            moved += outline.followers @ inwards[3]
            moved[lip[1:3]] += inwards[1:3]
        gaps = _lip_gaps(moved) - _lip_gaps(rest)
        # Lips that would cross push each other, and lips that stay shut draw each other along.
        excess = gaps - parts_lips * max(gaps[5, 1], 0) * _OPENING
        upper, lower = mesh.lips
        pushed = 0.7 if gaps[5, 1] < 0 else 0.4
        return np.asarray(
            moved - upper.followers @ (pushed * excess) + lower.followers @ ((1 - pushed) * excess)
        )


def _turning(points: Floats, rotation: Floats) -> Floats:
    """How each point moves as the face turns within its outline."""
    face = points[:FACE_POINTS] - points[:FACE_POINTS].mean(axis=0)
    return np.pad(
        face @ cv2.Rodrigues(rotation)[0] - face, ((0, len(points) - FACE_POINTS), (0, 0))
    )


def _lip_gaps(points: Floats) -> Floats:
    return np.asarray(points[UPPER_LIP[0]] - points[LOWER_LIP[0]])


def _pull(name: str, places: Floats) -> Floats:
    centre, reach, movement = np.array(PULLS[name])
    pulled = np.zeros((len(places), 3))
    for side in ((1, 1), (-1, 1)):
        near = np.exp(-(((places - centre * side) / reach) ** 2).sum(axis=1, keepdims=True))
        pulled[:, :2] += near * movement * side
    pulled[_EYES] = 0
    return pulled
