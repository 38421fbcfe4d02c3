import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from media import portrait
from support import curve

from facsline.realtime import analyze
from facsline.realtime.smoothing import Smoother

RATES = [10, 15, 30, 60, 240]


def smooth(times, values):
    smoother = Smoother()
    pairs = zip(times, values, strict=True)
    return np.array([smoother.smooth(t, {0: np.array([v], float)})[0][0] for t, v in pairs])


@pytest.mark.parametrize("fps", RATES)
@pytest.mark.parametrize(("height", "rise_s"), [(0.3, 0.001), (5, 0.001), (1, 0.3), (0.5, 2)])
def test_an_onset_is_delayed_by_under_70_ms(fps, height, rise_s):
    times = np.arange(0, 4, 1 / fps)
    raw = np.interp(times, [1, 1 + rise_s], [0, height])
    # The area between two rising curves is their mean delay times their height.
    assert 0 <= (raw - smooth(times, raw)).sum() / fps / height < 0.07


@pytest.mark.parametrize("fps", RATES)
def test_a_blink_keeps_its_height(fps):
    times = np.arange(0, 1, 1 / fps)
    raw = np.interp(times, [0.45, 0.5, 0.6], [0, 4, 0])
    assert smooth(times, raw).max() > 0.85 * raw.max()


def test_jitter_falls():
    raw = 2 + np.random.default_rng(0).normal(0, 0.08, 600)
    assert np.diff(smooth(np.arange(600) / 30, raw)).std() < 0.55 * np.diff(raw).std()


def test_smoothing_follows_time_and_not_frames():
    after = [smooth(np.arange(n + 1) / (10 * n), [0] + [0.02] * n)[-1] for n in (1, 3, 24)]
    assert after == pytest.approx([0.02 * (1 - np.exp(-0.1 / 0.06))] * 3, rel=0.01)


def test_a_gap_in_time_starts_afresh():
    assert smooth([0, 0.3], [1, 1.01])[-1] == 1.01


def test_a_face_that_missed_a_frame_starts_afresh():
    smoother = Smoother()
    smoother.smooth(0, {0: np.array([1.0])})
    smoother.smooth(0.01, {})
    assert smoother.smooth(0.02, {0: np.array([1.1])})[0] == 1.1


@given(st.lists(st.tuples(st.floats(-10, 10), st.floats(0, 5)), min_size=1))
def test_values_stay_within_those_seen_so_far(readings):
    times, raw = zip(*readings, strict=True)
    smoothed = smooth(times, raw)
    assert (smoothed >= np.minimum.accumulate(raw) - 1e-12).all()
    assert (smoothed <= np.maximum.accumulate(raw) + 1e-12).all()


def test_a_blink_of_one_frame_survives_the_pipeline():
    pictures = [portrait(f"a-{name}") for name in ["neutral"] * 4 + ["blink"] + ["neutral"] * 4]
    raw, smoothed = (curve(list(analyze(pictures, smooth=on)), "AU45") for on in (False, True))
    assert raw[4] > 1.5
    assert smoothed[4] == pytest.approx(raw[4], abs=0.05)
    assert smoothed[5] < 1
