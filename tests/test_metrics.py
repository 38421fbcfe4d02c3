import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facsline.train.metrics import agreement, icc31, rounded

SHROUT_AND_FLEISS = [
    [9, 2, 5, 8],
    [6, 1, 3, 2],
    [8, 4, 6, 8],
    [7, 1, 2, 6],
    [10, 5, 6, 9],
    [6, 2, 4, 7],
]
"""Six targets by four judges, from Psychological Bulletin 86(2), 1979. Their ICC(3,1) is .71."""


def by_analysis_of_variance(ratings):
    targets, judges = ratings.shape
    between = judges * ratings.mean(axis=1).var(ddof=1)
    residuals = (
        ratings - ratings.mean(axis=0) - ratings.mean(axis=1, keepdims=True) + ratings.mean()
    )
    error = (residuals**2).sum() / (targets - 1) / (judges - 1)
    return (between - error) / (between + (judges - 1) * error)


def subjects(seed, count, frames=50, spread=1.0):
    """Each reads high or low by an amount of their own."""
    random = np.random.default_rng(seed)
    labels = random.uniform(0, 5, (count, frames))
    readings = labels + random.normal(0, spread, (count, 1)) + random.normal(0, 0.5, labels.shape)
    return list(np.stack([labels, readings], axis=-1))


def test_the_published_example():
    assert icc31(np.cov(SHROUT_AND_FLEISS, rowvar=False)) == pytest.approx(0.71, abs=0.005)


@given(st.integers(0, 2**32), st.integers(1, 6))
def test_scores_equal_their_definitions_on_the_pooled_frames(seed, count):
    score, pooled = agreement(subjects(seed, count)), np.concatenate(subjects(seed, count))
    assert score.icc.value == pytest.approx(by_analysis_of_variance(pooled))
    assert score.mae.value == pytest.approx(np.abs(np.diff(pooled)).mean())
    assert score.r.value == pytest.approx(np.corrcoef(pooled.T)[0, 1])
    assert math.isnan(score.icc.low) == (count < 3)


def test_intervals_cover_the_truth_and_more_frames_do_not_shrink_them():
    truth = 2 * (25 / 12) / (2 * 25 / 12 + 1 + 0.25)
    scores = [agreement(subjects(seed, 30)).icc for seed in range(100)]
    assert 85 <= sum(score.low < truth < score.high for score in scores) < 100
    once = agreement(subjects(0, 10)).icc
    repeated = agreement([np.tile(pairs, (20, 1)) for pairs in subjects(0, 10)]).icc
    assert (repeated.low, repeated.high) == pytest.approx((once.low, once.high))


def test_what_is_not_defined_is_not_a_number():
    still_labels = agreement([np.array([[0.1, 0], [0.1, 2], [0.1, 1]])] * 3)
    assert np.isnan([still_labels.icc.value, still_labels.r.value]).all()
    still_readings = agreement([np.array([[0, 0.1], [2, 0.1], [1, 0.1]])] * 3)
    assert still_readings.icc.value == pytest.approx(0)
    assert np.isnan(still_readings.r.value)


def test_halves_round_up():
    assert rounded(np.array([0.49, 0.5, 1.5, 2.5, 4.49, 4.5])).tolist() == [0, 1, 2, 3, 4, 5]
