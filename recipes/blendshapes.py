"""Scores pictures with MediaPipe's FaceLandmarker. Runs in MediaPipe's own environment.

python -m recipes.blendshapes DATA OUT.npz           the FairFace training photos
python -m recipes.blendshapes DATA OUT.npz FOLDER    the PNG files in a folder
"""

import sys
from collections.abc import Iterable
from pathlib import Path

import cv2
import mediapipe as mp
import numpy as np
from mediapipe.tasks.python import BaseOptions, vision
from numpy.typing import NDArray

from .fairface import read_photos


def score_photos(data: Path, photos: Iterable[tuple[str, NDArray[np.uint8]]], out: Path) -> None:
    """Save the blendshape scores, landmarks and head rotation of each photo with a face."""
    options = vision.FaceLandmarkerOptions(
        base_options=BaseOptions(model_asset_path=str(data / "models" / "face_landmarker.task")),
        output_face_blendshapes=True,
        output_facial_transformation_matrixes=True,
    )
    names, scores, landmarks, rotations, shapes = [], [], [], [], []
    with vision.FaceLandmarker.create_from_options(options) as landmarker:
        for name, photo in photos:
            found = landmarker.detect(mp.Image(mp.ImageFormat.SRGB, photo))
            if not found.face_landmarks:
                continue
            names.append(name)
            shapes = [shape.category_name for shape in found.face_blendshapes[0]]
            scores.append([shape.score for shape in found.face_blendshapes[0]])
            points = np.array([(p.x, p.y, p.z) for p in found.face_landmarks[0]], np.float32)
            height, width, _ = photo.shape
            landmarks.append(points * np.array([width, height, width], np.float32))
            rotations.append(found.facial_transformation_matrixes[0][:3, :3].copy())
    np.savez(
        out, names=names, shapes=shapes, scores=scores, landmarks=landmarks, rotations=rotations
    )


def _pictures_in(folder: Path) -> Iterable[tuple[str, NDArray[np.uint8]]]:
    for path in sorted(folder.rglob("*.png")):
        name = path.relative_to(folder).with_suffix("").as_posix()
        yield name, np.asarray(cv2.imread(path, cv2.IMREAD_COLOR_RGB), np.uint8)


if __name__ == "__main__":
    data, out, *folder = map(Path, sys.argv[1:])
    score_photos(data, _pictures_in(*folder) if folder else read_photos(data, "train"), out)
