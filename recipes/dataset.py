"""The faces that the default model learns from: FairFace photos, and warped copies of some."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from facsline.engines import CropSpec
from facsline.facs import AU_NAMES, MAX_INTENSITY
from facsline.realtime.align import crop_region
from facsline.realtime.faces.mesh import Mesh, region_around
from facsline.realtime.picture import Picture
from facsline.train.stills import LabelledFace

from .fairface import read_photos
from .warp import Warper
from .weak_labels import weak_labels

_WARPED_SHARE = 0.25
_MIN_FACING = 0.9
"""The cosine of the largest turn, about 25 degrees, at which a flat warp still looks right."""
_DISTURBED = {"AU04": ("AU05", "AU07"), "AU09": ("AU04", "AU05", "AU06", "AU07", "AU10", "AU17")}
"""The labels that no longer hold once each AU has been warped in."""
_COLUMN = {au: column for column, au in enumerate(AU_NAMES)}


def fairface_faces(data: Path, scores: Path, spec: CropSpec) -> Iterator[LabelledFace]:
    scored = dict(np.load(scores))
    row_of = {name: row for row, name in enumerate(scored["names"])}
    labels = weak_labels(scored)
    mesh, warper, random = Mesh(), Warper(data), np.random.default_rng(0)
    for name, photo in read_photos(data, "train"):
        if (row := row_of.get(name)) is None:
            continue
        landmarks = scored["landmarks"][row]
        versions = [(photo, labels[row])]
        facing = scored["rotations"][row, 2, 2] > _MIN_FACING
        if facing and random.random() < _WARPED_SHARE:
            amounts = _draw_amounts(random)
            warped = warper.warp(photo, landmarks, amounts, random)
            versions.append((warped, _after_warp(labels[row], amounts)))
        for pixels, known in versions:
            # MediaPipe's landmarks only say which face is meant. The crop follows the pipeline's.
            picture = Picture.from_rgb(pixels)
            if face := mesh.fit(picture, region_around(landmarks.astype(np.float64)), min_passes=2):
                yield LabelledFace(picture, crop_region(face.eyes, spec), known)


def _draw_amounts(random: np.random.Generator) -> dict[str, float]:
    amount = random.uniform(0.2, 1)
    if random.random() < 0.4:
        return {"AU04": amount}
    # A real nose wrinkle usually pulls the brows down as well.
    return {"AU09": amount, "AU04": amount * random.uniform(0, 0.8)}


def _after_warp(labels: NDArray[np.float32], amounts: dict[str, float]) -> NDArray[np.float32]:
    after = labels.copy()
    for au, amount in amounts.items():
        before = np.maximum(labels[_COLUMN[au]], 0)
        after[_COLUMN[au]] = np.minimum(before + MAX_INTENSITY * amount, MAX_INTENSITY)
    disturbed = [_COLUMN[other] for au in amounts for other in _DISTURBED[au]]
    raised_brows = [_COLUMN[au] for au in ("AU01", "AU02") if labels[_COLUMN[au]] > 0]
    after[disturbed + raised_brows] = np.nan
    return after
