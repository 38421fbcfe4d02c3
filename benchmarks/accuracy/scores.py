"""Scores for each AU. Arrays are (faces, AUs), and NaN in either is left out."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from facsline.train.metrics import Floats

_FEWEST = 3
"""Of positives and of negatives. With fewer, an AU has no score."""


def auc(labels: Floats, read: Floats) -> Floats:
    return _each_au(labels, read, roc_auc_score)


def whole_level_accuracy(labels: Floats, rises: Floats) -> Floats:
    """The balanced accuracy of "rose by 1 or more"."""
    return _each_au(labels, rises, lambda shown, read: balanced_accuracy_score(shown, read >= 1))


def _each_au(
    labels: Floats, read: Floats, score: Callable[[NDArray[np.bool_], Floats], float]
) -> Floats:
    scores = np.full(labels.shape[1], np.nan)
    for column, known in enumerate(~np.isnan(labels + read).T):
        shown = labels[known, column] > 0
        if min(shown.sum(), (~shown).sum()) >= _FEWEST:
            scores[column] = score(shown, read[known, column])
    return scores
