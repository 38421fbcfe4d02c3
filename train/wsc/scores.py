"""Scores each face for an AU, without a look at its own label."""

import numpy as np

from ..metrics import Floats
from .graph import Points
from .noise import Score

_READING_SLOPES = np.geomspace(2, 32, 9)
"""In log odds a level. The model reads high only where it is sure, so a level always tells."""
_FITTED_SLOPES = np.geomspace(0.1, 30, 14)
"""In log odds a standard deviation, from a score that tells nothing to one that tells all."""
_TRUSTED_SLOPE = 1.5
"""The least for an AU that the features are known to see."""
_FOLDS = 10
_PENALTIES = (0.01, 0.1, 1, 10, 100)


def scores_for(
    features: Points, reading: Floats | None, labels: Floats, trusted: bool
) -> list[Score]:
    """A score fitted to the other faces' labels, and the model's own reading if it has the AU."""
    fitted = _cross_fitted(features, reading, labels)
    slopes = _FITTED_SLOPES[_FITTED_SLOPES > _TRUSTED_SLOPE] if trusted else _FITTED_SLOPES
    scores = [Score(fitted / max(fitted.std(), 1e-9), slopes)]
    return scores if reading is None else [*scores, Score(reading, _READING_SLOPES)]


def _cross_fitted(features: Points, reading: Floats | None, labels: Floats) -> Floats:
    """Ridge regression, each tenth from the other nine, at the penalty that predicts best."""
    # A column that is scaled up escapes the penalty.
    free = [np.full(len(labels), 100.0)]
    if reading is not None:
        free.append(10 * standardised(reading[:, None])[:, 0])
    design = np.column_stack([standardised(features), *free])
    gram, moments = design.T @ design, design.T @ labels
    folds = np.random.default_rng(0).permutation(len(labels)) % _FOLDS
    predictions = np.empty((len(labels), len(_PENALTIES)))
    for fold in range(_FOLDS):
        own, targets = design[folds == fold], labels[folds == fold]
        systems = gram - own.T @ own + np.multiply.outer(_PENALTIES, np.eye(len(gram)))
        predictions[folds == fold] = own @ np.linalg.solve(systems, moments - own.T @ targets).T
    return np.asarray(predictions[:, ((predictions.T - labels) ** 2).mean(axis=1).argmin()])


def standardised(columns: Points | Floats) -> Points:
    """Centred, and scaled together to a total variance of 1."""
    centred = columns - columns.mean(axis=0)
    return np.asarray(centred / max(float(np.sqrt(centred.var(axis=0).sum())), 1e-9), np.float32)
