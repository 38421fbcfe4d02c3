"""ELAN files and the published data sets."""

import numpy as np
import pytest
from studies import (
    DENSE,
    KEYFRAMES,
    keyframes_of,
    write_bp4d,
    write_disfa,
    write_disfa_plus,
    write_elan,
    write_lines,
)

from facsline.engines import ModelRunner, load_model
from facsline.facs import LabelError
from facsline.train.evaluation import read_labelled

SPANS = [(0, 200, "0"), (667, 833, "D"), (1300, 1333, "0")]
"""Frames 0 to 5, 20 to 24, and 39."""


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"tier": "au_12 lip corners", "spans": [(0, 200, "0"), (667, 833, "4"), (1300, 1333, "0")]},
        {"tier": "FACS", "spans": [(0, 200, "AU12 0"), (667, 833, "12D"), (1300, 1333, "AU12=0")]},
        {"media": 'MEDIA_URL="file:///C:/My%20study/a.mp4"'},
        {"media": 'MEDIA_URL="file:///a.mp4" RELATIVE_MEDIA_URL="../moved/a.mp4"'},
    ],
    ids=["plain", "a longer tier name", "one tier for all AUs", "another computer", "moved"],
)
def test_both_ends_of_an_annotation_are_keyframes(lab, load, options):
    write_elan(lab / "coding" / "first.eaf", **{"spans": SPANS} | options)
    (clip,) = load(lab)
    assert (clip.subject, keyframes_of(clip)) == ("A", KEYFRAMES)


def test_annotations_may_touch_and_the_video_may_start_early(lab, load):
    media = 'RELATIVE_MEDIA_URL="a.mp4" TIME_ORIGIN="1000"'
    (clip,) = load(write_elan(lab / "a.eaf", [(0, 100, "3"), (100, 300, "1")], media=media))
    assert keyframes_of(clip) == {30: 3, 32: 3, 33: 1, 38: 1}


def test_a_dependent_tier_takes_its_parents_times(lab, load):
    path = write_elan(lab / "a.eaf", [(667, 833, "smile")], tier="events")
    child = (
        '<TIER TIER_ID="AU12" PARENT_REF="events"><ANNOTATION><REF_ANNOTATION ANNOTATION_ID="r" '
        'ANNOTATION_REF="a0"><ANNOTATION_VALUE>4</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION>'
    )
    path.write_text(path.read_text().replace("</TIER>", f"</TIER>{child}</TIER>"))
    assert keyframes_of(*load(path)) == {20: 4, 24: 4}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"spans": [*SPANS, (400, 500, "7")]}, "tier AU12, annotation 4: the intensity 7"),
        ({"spans": [*SPANS, (400, 500, "")]}, "tier AU12, annotation 4: .* not an intensity"),
        ({"spans": [(1200, 2000, "1")]}, "annotation 1: it is past the end"),
        ({"participant": ""}, "Set Participant"),
        ({"media": 'RELATIVE_MEDIA_URL="gone.mp4"'}, '"gone.mp4" is not in'),
        ({"tier": "<"}, "is damaged"),
    ],
)
def test_what_is_wrong_in_an_elan_file_is_named(lab, load, options, words):
    with pytest.raises(LabelError, match=rf"a\.eaf.*{words}"):
        load(write_elan(lab / "a.eaf", **{"spans": SPANS} | options))


def assert_labels_fit_the_faces(clips):
    readings = read_labelled(ModelRunner(load_model()), clips)["AU12"]
    assert all(np.corrcoef(pairs.T)[0, 1] > 0.85 for pairs in readings.by_subject.values())


def test_disfa_counts_from_1_and_shares_its_subjects_with_disfa_plus(tmp_path, load):
    clips = load(write_disfa_plus(write_disfa(tmp_path, [*DENSE, 0])))
    assert [clip.subject for clip in clips] == ["SN001", "SN001", "SN002", "SN003"]
    for clip in clips:
        assert clip.levels.tolist() == DENSE
        assert keyframes_of(clip) == {0: 0, 6: 0, 19: 4, 25: 4, 38: 0, 39: 0}
    assert_labels_fit_the_faces(clips)


def test_bp4d_breaks_at_9_and_at_a_missing_picture(tmp_path, load):
    write_bp4d(tmp_path, [*DENSE[:11], 9, *DENSE[12:]])
    (tmp_path / "BP4D-training" / "M002" / "T1" / "31.jpg").unlink()
    whole, holed = clips = load(tmp_path)
    assert [clip.subject for clip in clips] == ["F001", "M002"]
    assert whole.labelled.tolist() == [*range(3, 12), *range(13, 41)]
    assert whole.levels[13:].tolist() == DENSE[12:]
    assert holed.unread == 1
    assert not [ends for ends in holed.segments for hole in (12, 31) if ends[0] <= hole <= ends[1]]
    assert_labels_fit_the_faces(clips)


def test_what_is_wrong_in_a_published_set_is_named(tmp_path, load):
    write_disfa(tmp_path)
    (tmp_path / "Videos_LeftCamera" / "LeftVideoSN003_comp.avi").unlink()
    write_lines(tmp_path / "ActionUnit_Labels" / "SN001" / "SN001_au12.txt", ["1,0", "2,8", "x"])
    with pytest.raises(LabelError) as caught:
        load(tmp_path)
    words = [
        "SN001_au12.txt, row 2: the intensity 8",
        "row 3: it is not a frame",
        "SN003 are missing",
    ]
    assert all(word in problem for word, problem in zip(words, caught.value.problems, strict=True))
