"""Real faces, none of which the model was trained on."""

import csv

import av
import numpy as np
from support import all_aus, curve

from facsline.realtime import Status, analyze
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


def test_carried_landmarks_read_like_a_fit_in_every_frame(shared_data, read, monkeypatch):
    path = shared_data / "clips/expressions.mp4"
    carried = all_aus(read(path))
    monkeypatch.setattr(Anchor, "carry", lambda *arguments: None)
    difference = np.abs(carried - all_aus(read(path)))
    assert 0 < np.nanmean(difference) < 0.03
