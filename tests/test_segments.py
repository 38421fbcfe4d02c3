"""Keyframes, the tuples drawn between them, and splits by subject."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facsline.facs import TrainingError
from facsline.train.data import LabelledClip
from facsline.train.data.crops import ClipCrops
from facsline.train.data.dataset import subjects_of
from facsline.train.data.keyframes import find_segments
from facsline.train.kbss.tuples import Sampler
from facsline.train.protocols import PROTOCOLS
from facsline.train.split import hold_out

NAN = float("nan")
LEVELS = st.lists(st.sampled_from([0, 0, 1, 2, 3, 5, NAN]), min_size=1, max_size=40)


def dense(levels):
    return find_segments(np.arange(len(levels)), np.float32(levels), dense=True).tolist()


def labelled(keyframes, subject="A", fps=25, lost=()):
    frames, count = np.array(list(keyframes)), max(keyframes) + 1
    levels = np.full(count, NAN, np.float32)
    levels[frames] = list(keyframes.values())
    crops = ClipCrops(
        Path(),
        80,
        np.arange(count) / fps,
        np.where(np.isin(np.arange(count), lost), b"no_face", b"ok"),
    )
    segments = find_segments(frames, levels[frames], dense=False)
    return LabelledClip("AU12", subject, subject, crops, levels, segments, 0, "")


def draw(clips, count=300):
    sampler, random = Sampler(clips), np.random.default_rng(0)
    return [sampler.frame_tuple(random) for _ in range(count)]


@pytest.mark.parametrize(
    ("levels", "segments"),
    [
        ([0, 0, 0, 1, 2, 2, 3, 3, 1, 0], [[0, 2], [2, 6], [6, 7], [7, 9]]),
        ([2, 3, 1, 1, 4], [[0, 1], [1, 2], [2, 3], [3, 4]]),
        ([0, 1, 2, NAN, 3, 3, NAN, 1], [[0, 2], [4, 5], [7, 7]]),
        ([NAN], []),
    ],
)
def test_dense_labels_keep_both_ends_of_each_peak_and_valley(levels, segments):
    assert dense(levels) == segments


@given(LEVELS)
def test_segments_are_monotone_and_cover_exactly_the_coded_frames(levels):
    covered = set()
    for first, last in dense(levels):
        steps = np.diff(levels[first : last + 1])
        assert (steps >= 0).all() or (steps <= 0).all()
        covered.update(range(first, last + 1))
    assert covered == set(np.flatnonzero(~np.isnan(levels)))


def test_a_gap_joins_keyframes_but_parts_dense_labels():
    frames, levels = np.array([0, 1, 30, 31]), np.float32([0, 1, 2, 3])
    assert find_segments(frames, levels, dense=False).tolist() == [[0, 1], [1, 30], [30, 31]]
    assert find_segments(frames, levels, dense=True).tolist() == [[0, 1], [30, 31]]


def test_tuples_rise_or_stay_and_falling_segments_run_backwards():
    clip = labelled({0: 0, 40: 0, 80: 4, 120: 1}, lost=range(50, 60))
    tuples = draw([clip])
    assert {(each.s, each.e) for each in tuples} == {(0, 40), (40, 80), (120, 80)}
    for each in tuples:
        order = [each.s, *each.inner, each.e]
        assert (np.diff(order) * (each.e - each.s) > 0).all()
        assert clip.crops.usable[order].all()


@pytest.mark.parametrize(("fps", "apart"), [(25, 5), (60, 12), (5, 1)])
def test_a_and_b_lie_a_fifth_of_a_second_apart_or_more(fps, apart):
    tuples = draw([labelled({0: 0, 100: 3}, fps=fps)])
    assert min(each.inner[1] - each.inner[0] for each in tuples) == apart


def test_a_short_segment_takes_what_frames_it_has():
    assert {each.inner for each in draw([labelled({0: 0, 3: 5, 5: 0})])} == {(1, 2), None}


def test_a_long_rest_does_not_take_over():
    tuples = draw([labelled({0: 0, 5000: 0, 5020: 3})])
    assert np.mean([each.s == 0 for each in tuples]) == pytest.approx(5 / (5 + 1), abs=0.05)


def test_the_neutral_frame_is_the_same_subjects_from_any_clip():
    clips = [labelled({0: 1, 9: 3}), labelled({0: 2, 9: 0}), labelled({0: 0, 9: 2}, "B")]
    lone = labelled({0: 1}, "C")
    neutrals = {(each.clip, each.neutral) for each in draw([*clips, lone])}
    of_a, of_b = (clips[1], 9), (clips[2], 0)
    assert neutrals == {(clips[0], of_a), (clips[1], of_a), (clips[2], of_b), (lone, None)}


@given(st.integers(2, 12), st.floats(0.01, 0.99), st.integers(0, 1000))
def test_no_subject_is_on_both_sides_of_a_split(count, share, seed):
    clips = [labelled({0: 0, 9: 3}, f"S{n % count}") for n in range(2 * count + 1)]
    clips += [replace(clip, au="AU04") for clip in clips]
    split = hold_out(clips, share, seed)
    training, held_out = subjects_of(split.training), subjects_of(split.held_out)
    assert training and held_out and not set(training) & set(held_out)
    assert len(split.training) + len(split.held_out) == len(clips)


@given(st.integers(0, 1000))
def test_a_rare_au_moves_on_both_sides(seed):
    clips = [labelled({0: 0, 9: 3 * (n < 2)}, f"S{n}") for n in range(9)]
    assert len({"S0", "S1"} & set(subjects_of(hold_out(clips, 0.3, seed).held_out))) == 1


def test_labels_that_cannot_be_split_or_learned_from_are_refused():
    with pytest.raises(TrainingError, match="--held-out 0"):
        hold_out([labelled({0: 0, 9: 3})], 0.3, 0)
    with pytest.raises(TrainingError, match="both peaks and valleys"):
        hold_out([labelled({0: 0, 9: 0})], 0, 0)


def test_the_papers_folds():
    disfa = [f"SN{n:03}" for n in range(27)]
    folds = PROTOCOLS["disfa"].folds(disfa)
    assert [len(fold) for fold in folds] == [9, 9, 9]
    assert sorted(subject for fold in folds for subject in fold) == disfa
    bp4d = [f"F{n:03}" for n in range(1, 24)] + [f"M{n:03}" for n in range(1, 19)]
    (development,) = PROTOCOLS["fera2015"].folds(bp4d)
    assert (len(development), development[:2]) == (20, ["F002", "F004"])


@pytest.mark.parametrize(("name", "means"), [("disfa", (0.36, 0.33)), ("fera2015", (0.67, 0.66))])
def test_the_papers_figures_give_its_own_means(name, means):
    # It rounds both the figures and their means.
    assert np.mean(list(PROTOCOLS[name].paper.values()), axis=0) == pytest.approx(means, abs=0.01)
