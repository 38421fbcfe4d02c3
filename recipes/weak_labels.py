"""The training photos' labels: a model's reading of contact sheets, steadied by MediaPipe's."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.decomposition import PCA
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import Ridge
from sklearn.preprocessing import scale

from facsline.facs import AU_NAMES

from .photos import Photos
from .puppet.mesh import pose_of
from .sheet_labels import read_labels

_SHEET_LABELS = Path(__file__).with_name("fairface_train_labels.csv")
_MEASURED = ("AU12", "AU25", "AU26", "AU45")
"""The labelling guide ties each level of these to a size."""
_STRETCH = 1.35
"""For the others, the sheets call a full movement 3 or 4, and the scale calls it 4 or 5."""
_PULL = 0.4
"""How far a label is raised towards a higher second opinion, by a level at most."""


@dataclass(frozen=True)
class WeakLabels:
    coded: NDArray[np.float32]
    """(photos, AUs), from the sheets. NaN is unknown."""
    opinion: NDArray[np.float32]

    @property
    def targets(self) -> NDArray[np.float32]:
        """A movement too faint to be coded still gets more than 0, so readings rise from rest."""
        raised = self.coded + _PULL * (self.opinion - self.coded).clip(0, 1)
        stretch = np.where(np.isin(list(AU_NAMES), _MEASURED), 1, _STRETCH)
        return np.asarray(raised * stretch, np.float32)


def weak_labels(photos: Photos) -> WeakLabels:
    labelled, unknown = read_labels(_SHEET_LABELS), np.full(len(AU_NAMES), np.nan, np.float32)
    coded = np.array([labelled.get(name, unknown) for name in photos.names])
    return WeakLabels(coded, _second_opinion(photos, coded))


def _second_opinion(photos: Photos, labels: NDArray[np.float32]) -> NDArray[np.float32]:
    """What a smooth function of MediaPipe's scores and landmarks makes of the labels."""
    front = photos.landmarks[photos.facing.argmax()]
    poses = (pose_of(front, face) for face in photos.landmarks)
    shapes = [(f - s) @ np.linalg.inv(m) for f, (m, s) in zip(photos.landmarks, poses, strict=True)]
    modes = PCA(60, whiten=True, random_state=0).fit_transform(
        np.reshape(shapes, (len(shapes), -1))
    )
    scores = photos.scores.astype(np.float64)
    inputs = np.c_[scale(np.sqrt(scores)), scale(np.log(scores + 1e-4)), modes]
    features = Nystroem(gamma=0.002, n_components=1000, random_state=0).fit_transform(inputs)
    opinions = [
        Ridge(0.3).fit(features[known], column[known]).predict(features)
        for column, known in zip(labels.T, ~np.isnan(labels.T), strict=True)
    ]
    return np.array(opinions, np.float32).T.clip(min=0)
