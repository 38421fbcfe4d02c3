"""Agreement between labels and readings: ICC(3,1), MAE and Pearson's r."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_RESAMPLES = 2000
_MIN_SUBJECTS = 3
"""With fewer, resampling says next to nothing."""
_NO_VARIANCE = 1e-10


@dataclass(frozen=True)
class Estimate:
    """NaN where it is not defined."""

    value: float
    low: float = math.nan
    high: float = math.nan
    """The 95% interval over subjects."""


@dataclass(frozen=True)
class Agreement:
    icc: Estimate
    mae: Estimate
    r: Estimate


def icc31(covariance: Floats) -> Floats:
    """Shrout and Fleiss's ICC(3,1), from the judges' covariance matrix, (..., judges, judges).

    Their (BMS - EMS) / (BMS + (k - 1) EMS) is the mean covariance over the mean variance.
    """
    variances = np.trace(covariance, axis1=-2, axis2=-1)
    covariances = covariance.sum(axis=(-2, -1)) - variances
    return _ratio(covariances, (covariance.shape[-1] - 1) * variances)


def rounded(intensities: Floats) -> Floats:
    """To whole levels, with halves going up as in the KBSS paper."""
    return np.floor(intensities + 0.5)


def agreement(subjects: Sequence[Floats]) -> Agreement:
    """Over all frames of `subjects`, each (frames, 2): its labels and its readings.

    A person's frames are not independent, so the intervals resample whole subjects.
    """
    sums = np.array([_sums(pairs) for pairs in subjects])
    count = len(subjects)
    draws = np.random.default_rng(0).multinomial(count, [1 / count] * count, _RESAMPLES)
    estimates = []
    for value, resampled in zip(_scores(sums.sum(axis=0)), _scores(draws @ sums), strict=True):
        defined = count >= _MIN_SUBJECTS and not np.isnan(value)
        interval = np.nanquantile(resampled, [0.025, 0.975]).tolist() if defined else []
        estimates.append(Estimate(float(value), *interval))
    return Agreement(*estimates)


def _sums(pairs: Floats) -> list[float]:
    error = np.abs(pairs[:, 0] - pairs[:, 1]).sum()
    return [len(pairs), error, *pairs.sum(axis=0), *(pairs.T @ pairs).ravel()]


def _scores(sums: Floats) -> tuple[Floats, Floats, Floats]:
    means = sums[..., 1:] / sums[..., :1]
    centre, products = means[..., 1:3], means[..., 3:].reshape(*sums.shape[:-1], 2, 2)
    covariance = products - centre[..., :, None] * centre[..., None, :]
    of_labels, of_readings = covariance[..., 0, 0], covariance[..., 1, 1]
    # Labels that never change leave nothing to agree with.
    icc = np.where(of_labels > _NO_VARIANCE, icc31(covariance), np.nan)
    both_vary = np.minimum(of_labels, of_readings) > _NO_VARIANCE
    r = _ratio(covariance[..., 0, 1], np.sqrt(np.abs(of_labels * of_readings)) * both_vary)
    return icc, means[..., 0], r


def _ratio(above: Floats, below: Floats) -> Floats:
    return above / np.where(below > 0, below, np.nan)
