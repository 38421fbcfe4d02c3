"""Real faces, none of which the model was trained on."""

import csv

import av
import numpy as np
import pytest
from support import all_aus, curve

from benchmarks.accuracy.labels import clip_pairs
from benchmarks.accuracy.scores import auc
from facsline.facs import AU_NAMES
from facsline.realtime import Analyzer, Status, analyze
from facsline.realtime.faces.drift import Anchor
from facsline.realtime.sources import VIDEO_SUFFIXES


def test_every_frame_of_every_clip_has_its_one_face(shared_data, read):
    clips = [p for p in (shared_data / "clips").rglob("*") if p.suffix in VIDEO_SUFFIXES]
    assert len(clips) >= 30
    for path in clips:
        results = read(path)
        with av.open(path, "r") as container:
            decoded = sum(1 for _ in container.decode(video=0))
        assert [result.frame for result in results] == list(range(decoded)), path
        assert all(len(result.faces) == 1 for result in results), path
        assert {result.faces[0].face_id for result in results} == {0}, path
        assert np.nanmin(all_aus(results)) >= 0
        assert np.nanmax(all_aus(results)) <= 5


def test_smiles_agree_with_openface(shared_data):
    with (shared_data / "reference/expressions.csv").open() as file:
        reference = np.array(
            [float(r["AU12_r"]) for r in csv.DictReader(file, skipinitialspace=True)]
        )
    results = list(analyze(shared_data / "clips/expressions.mp4"))
    seen = np.array([result.faces[0].status is Status.OK for result in results])
    assert seen.mean() > 0.95
    assert np.corrcoef(curve(results, "AU12")[seen], reference[seen])[0, 1] > 0.8


@pytest.mark.parametrize(("speed", "shake_px"), [(1, 0), (4, 25)])
def test_carried_landmarks_read_like_a_fit_in_every_frame(
    shared_data, read, monkeypatch, speed, shake_px
):
    with av.open(shared_data / "clips/expressions.mp4", "r") as container:
        frames = [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)][::speed]
    frames = [
        np.roll(pixels, round(shake_px * np.sin(n / 2)), 1) for n, pixels in enumerate(frames)
    ]
    carried = all_aus(read(frames, fps=24))
    monkeypatch.setattr(Anchor, "carry", lambda *arguments: None)
    difference = np.abs(carried - all_aus(read(frames, fps=24)))
    assert 0 < np.nanmean(difference) < 0.04


def test_london_faces_rest_under_1_and_their_smiles_rise(shared_data, read):
    neutral, smiling = (
        all_aus(read(path)[0] for path in sorted(shared_data.glob(f"london/{view}/*.jpg")))
        for view in ("neutral", "smiling")
    )
    assert len(neutral) == len(smiling) == 102
    assert (neutral < 1).mean() >= 0.97
    assert (neutral < 1).mean(axis=0).min() >= 0.9
    assert (smiling > neutral)[:, list(AU_NAMES).index("AU12")].mean() >= 0.95


def test_the_labelled_episodes_rise_in_the_right_aus(shared_data):
    pairs, analyzer = clip_pairs(), Analyzer()
    read = {
        f"{clip}/{result.frame}": all_aus([result])[0]
        for clip in {name.rpartition("/")[0] for name in pairs.rests}
        for result in analyzer.analyze(shared_data / clip)
    }
    rises = [read[peak] - read[rest] for rest, peak in zip(pairs.rests, pairs.peaks, strict=True)]
    assert np.nanmean(auc(pairs.clear_rises, np.array(rises))) >= 0.96
