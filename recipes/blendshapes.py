"""Scores FairFace with MediaPipe's FaceLandmarker. Runs in MediaPipe's own environment.

python -m recipes.blendshapes DATA SPLIT OUT.npz
"""

import sys
from pathlib import Path

import mediapipe as mp
import numpy as np
from mediapipe.tasks.python import BaseOptions, vision

from .fairface import read_photos


def score_photos(data: Path, split: str, out: Path) -> None:
    """Save the blendshape scores, landmarks and head rotation of each photo with a face."""
    options = vision.FaceLandmarkerOptions(
        base_options=BaseOptions(model_asset_path=str(data / "models" / "face_landmarker.task")),
        output_face_blendshapes=True,
        output_facial_transformation_matrixes=True,
    )
    names, scores, landmarks, rotations, shapes = [], [], [], [], []
    with vision.FaceLandmarker.create_from_options(options) as landmarker:
        for name, photo in read_photos(data, split):
            found = landmarker.detect(mp.Image(mp.ImageFormat.SRGB, photo))
            if not found.face_landmarks:
                continue
            names.append(name)
            shapes = [shape.category_name for shape in found.face_blendshapes[0]]
            scores.append([shape.score for shape in found.face_blendshapes[0]])
            points = np.array([(p.x, p.y, p.z) for p in found.face_landmarks[0]], np.float32)
            landmarks.append(points * len(photo))
            rotations.append(found.facial_transformation_matrixes[0][:3, :3].copy())
    np.savez(
        out, names=names, shapes=shapes, scores=scores, landmarks=landmarks, rotations=rotations
    )


if __name__ == "__main__":
    score_photos(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
