"""Turns MediaPipe's scores for a photo into AU intensities. These are model labels, and noisy."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from facsline.facs import AU_NAMES

_ANCHORS = {
    "AU01": ("browInnerUp", 0.35, 0.72, 0.98),
    "AU02": ("browOuterUp", 0.42, 0.72, 0.97),
    "AU04": ("browDown", 0.20, 0.55, 0.88),
    "AU05": ("eyeWide", 0.04, 0.11, 0.28),
    "AU06": ("smileTimesSquint", 0.15, 0.50, 0.80),
    "AU07": ("eyeSquint", 0.53, 0.70, 0.86),
    "AU10": ("mouthUpperUp", 0.10, 0.68, 0.96),
    "AU12": ("mouthSmile", 0.05, 0.62, 0.99),
    "AU14": ("mouthDimple", 0.04, 0.14, 0.45),
    "AU15": ("mouthFrown", 0.05, 0.22, 0.58),
    "AU17": ("mouthShrugLower", 0.20, 0.55, 0.95),
    "AU20": ("mouthStretch", 0.15, 0.42, 0.80),
    "AU25": ("lipGap", 0.025, 0.16, 0.45),
    "AU26": ("jawOpen", 0.04, 0.25, 0.70),
    "AU45": ("eyeBlink", 0.30, 0.55, 0.78),
}
"""Each AU's score, and its values at intensities 0, 2 and 5.

Rest is above the score of most FairFace training photos with closed, unsmiling lips, since a
face's shape alone moves a score. Full is about the top 0.05% of all of them.
"""
_BELOW_REST = -0.5
"""The label of a score of 0. Labels fall below rest, so that a resting face reads a clean 0."""


def weak_labels(scored: Mapping[str, NDArray[np.generic]]) -> NDArray[np.float32]:
    """(photos, AUs) from what `recipes.blendshapes` saved. NaN is a label that is not known."""
    names = [str(name).removesuffix("Left").removesuffix("Right") for name in scored["shapes"]]
    sides = np.asarray(scored["scores"], np.float32)
    scores = {name: sides[:, np.equal(names, name)].mean(axis=1) for name in set(names)}
    points = np.asarray(scored["landmarks"], np.float32)
    eyes = points[:, [33, 133]].mean(axis=1) - points[:, [362, 263]].mean(axis=1)
    lips = points[:, 13] - points[:, 14]
    scores["lipGap"] = np.linalg.norm(lips, axis=1) / np.linalg.norm(eyes, axis=1)
    # MediaPipe's own scores for raised cheeks and a wrinkled nose never leave 0.
    scores["smileTimesSquint"] = scores["mouthSmile"] * scores["eyeSquint"]
    labels = {
        au: np.interp(scores[name], [0, *anchors], [_BELOW_REST, 0, 2, 5])
        for au, (name, *anchors) in _ANCHORS.items()
    }
    # Few photos have a wrinkled nose. Those that might are left unlabelled, and warps teach it.
    might = (scores["mouthUpperUp"] > 0.2) & (scores["browDown"] > 0.3)
    labels["AU09"] = np.where(might, np.nan, _BELOW_REST / 2)
    return np.stack([labels[au] for au in AU_NAMES], axis=1).astype(np.float32)
