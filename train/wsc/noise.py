"""Weighs a yes/no label against its face, by a model of how often such labels are wrong.

A face has a score s, and truly shows the AU with the chance sigmoid(slope * (s - threshold)). Its
label is then flipped at some rate. The slope, the threshold and the rate are not known, so each
setting on a grid counts by how well it explains all the labels.

Wrong labels show as a floor: labels that disagree however sure the score is. Right labels of
something that the features see poorly only make the slope gentle.
"""

import itertools
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, softmax

from ..metrics import Floats

_RATES = (0.01, 0.02, 0.04, 0.07, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45)
_UNEQUAL = [
    (first, second)
    for first, second in itertools.product((0, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6), repeat=2)
    if abs(first - second) > 0.12 and first + second < 0.85
]
"""Rates of a false yes and of a false no. A smaller floor on one side may be the model's own."""
_PRIORS = {"right": 0.5, "guessed": 0.45, "unequal": 0.05}
_DOUBT = 100
"""For an AU that is not trusted, noise is thought this many times less likely. In a small set,
chance alone can look like it."""
_BINS, _THRESHOLDS, _RAREST_LOGIT = 48, 96, 6
_MOST_EVIDENCE = 1000
"""Labels of the rarer kind. More would prove noise from any small misfit of the curves."""


@dataclass(frozen=True)
class Score:
    values: Floats
    """None may depend on its own face's label."""
    slopes: Floats
    """Those that are thought possible."""


@dataclass(frozen=True)
class Belief:
    shows: Floats
    """The chance that each face shows the AU, given its label too."""
    noisy: float
    """The chance that any labels are flipped."""


def weigh(
    labels: NDArray[np.bool_], scores: list[Score], trusted: bool, guessed_yes: float
) -> Belief:
    """Only if the scores are `trusted` can a floor on one side alone be the labels' fault.

    Otherwise wrong labels are guesses, of which the share `guessed_yes` say yes.
    """
    guesses = [(2 * rate * guessed_yes, 2 * rate * (1 - guessed_yes)) for rate in _RATES]
    kinds = {"right": [(0.0, 0.0)], "guessed": guesses}
    kinds |= {"unequal": _UNEQUAL} if trusted else {}
    false_yes, false_no = np.concatenate(list(kinds.values())).T[..., None, None] + 1e-4
    prior = np.log([[_PRIORS[kind] / len(rates)] for kind, rates in kinds.items() for _ in rates])
    prior[1:] -= 0 if trusted else np.log(_DOUBT)
    discount = _MOST_EVIDENCE / max(min(int(labels.sum()), int((~labels).sum())), _MOST_EVIDENCE)
    fits, chances = [], []
    for score in scores:
        bins, centres = _binned(score.values)
        # With a gentle slope, a rare AU's threshold lies far beyond the highest score.
        beyond = _RAREST_LOGIT / score.slopes
        thresholds = np.linspace(centres[0] - beyond, centres[-1] + beyond, _THRESHOLDS)
        curves = expit(score.slopes[:, None] * (centres - thresholds[..., None]))
        # By rates, by curve, and by bin.
        shows = curves.reshape(1, -1, len(centres))
        says_yes = shows * (1 - false_no) + (1 - shows) * false_yes
        fit = np.log(says_yes) @ np.bincount(bins, labels)
        fit += np.log1p(-says_yes) @ np.bincount(bins, ~labels)
        fits.append(discount * fit + prior - np.log(shows.shape[1]))
        chances.append((bins, shows * (1 - false_no) / says_yes, shows * false_no / (1 - says_yes)))
    weights = softmax(np.hstack(fits))
    by_score = np.split(weights, np.cumsum([fit.shape[1] for fit in fits[:-1]], dtype=int), axis=1)
    belief = sum(
        np.where(labels, np.tensordot(weight, if_yes)[bins], np.tensordot(weight, if_no)[bins])
        for weight, (bins, if_yes, if_no) in zip(by_score, chances, strict=True)
    )
    return Belief(np.clip(belief, 0, 1), float(weights[1:].sum()))


def _binned(values: Floats) -> tuple[NDArray[np.intp], Floats]:
    """Each value's bin, and each bin's mean. Bins are narrow in crowds and in thin tails."""
    crowded = np.quantile(values, np.linspace(0, 1, _BINS))
    edges = np.union1d(crowded, np.linspace(values.min(), values.max(), _BINS))
    _, bins = np.unique(np.searchsorted(edges, values), return_inverse=True)
    return bins, np.bincount(bins, values) / np.bincount(bins)
