"""The FairFace training photos, each with MediaPipe's scores and the pipeline's own crop."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from facsline.engines import CropSpec
from facsline.realtime.align import crop_region
from facsline.realtime.faces.mesh import Mesh, region_around
from facsline.realtime.picture import Picture
from facsline.train.data.crops import with_margin

from .fairface import read_photos

WIDE = with_margin(CropSpec())


@dataclass(frozen=True)
class Photos:
    names: NDArray[np.str_]
    pixels: NDArray[np.uint8]
    """Grey and padded, (photos, 240, 240)."""
    anchors: NDArray[np.float64]
    """As the pipeline finds them, (photos, 3, 3)."""
    crops: NDArray[np.uint8]
    """With margins."""
    landmarks: NDArray[np.float32]
    """MediaPipe's, which follow lips and lids better than the pipeline's: (photos, 478, 3)."""
    scores: NDArray[np.float32]
    """MediaPipe's blendshapes, each the mean of its left and right."""
    facing: NDArray[np.float32]
    """The cosine of the angle between the face's direction and the camera's."""


def cut_photos(data: Path, scores: Path) -> Photos:
    """`scores` is what `recipes.blendshapes` saved."""
    scored = dict(np.load(scores))
    row_of = {name: row for row, name in enumerate(scored["names"])}
    mesh, rows, pixels, anchors, crops = Mesh(), [], [], [], []
    for name, photo in read_photos(data, "train"):
        if (row := row_of.get(name)) is None:
            continue
        picture = Picture.from_rgb(photo)
        # MediaPipe's landmarks only say which face is meant.
        around = region_around(scored["landmarks"][row].astype(np.float64))
        if face := mesh.fit(picture, around, min_passes=2):
            rows.append(row)
            pixels.append(cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY))
            anchors.append(face.anchors)
            crops.append(picture.grey(crop_region(face.anchors, WIDE), WIDE.size_px))
    return Photos(
        scored["names"][rows],
        np.asarray(pixels, np.uint8),
        np.asarray(anchors),
        np.asarray(crops),
        scored["landmarks"][rows],
        np.stack([*both_sides(scored["scores"][rows], scored["shapes"]).values()], axis=1),
        scored["rotations"][rows, 2, 2].astype(np.float32),
    )


def both_sides(
    scores: NDArray[np.float64], shapes: NDArray[np.str_]
) -> dict[str, NDArray[np.float32]]:
    """Each blendshape's scores by its name, with left and right averaged."""
    names = [str(shape).removesuffix("Left").removesuffix("Right") for shape in shapes]
    return {
        name: scores[:, np.equal(names, name)].mean(axis=1, dtype=np.float32)
        for name in sorted(set(names))
    }
