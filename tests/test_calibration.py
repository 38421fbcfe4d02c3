import base64
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from media import DATA, portrait, scene, write_video
from support import all_aus, assert_refused, curve, read_rows

from facsline.facs import AU_NAMES, InputError
from facsline.realtime import Analyzer, Box, Face, Status, analyze, load_profile
from facsline.realtime.baseline import MainFace, above_rest
from facsline.realtime.sources import Paced, as_source

NEUTRAL, SMILE, BLINK = (portrait(f"a-{view}") for view in ("neutral", "smile", "blink"))


@pytest.fixture(scope="module")
def smiling_profile(analyzer):
    """A baseline so far from rest that its effect cannot be missed."""
    return analyzer.calibrate(SMILE, force=True)


def face(face_id, width, status=Status.OK):
    return Face(face_id, status, 1, Box(0, 0, width, width), 0, 0, 0, {})


def test_the_calibrated_photo_reads_0_and_a_smile_still_rises(facsline, tmp_path):
    done = facsline("calibrate", DATA / "a-neutral.jpg", "--out", "a.json")
    assert done.returncode == 0, done.stderr
    photos = [DATA / "a-neutral.jpg", DATA / "a-smile.jpg"]
    done = facsline("process", *photos, "--out", "out/", "--profile", "a.json")
    assert "profile on face 0" in done.stdout
    (rest,), (smile,) = (read_rows(tmp_path / "out" / f"{photo.stem}.csv") for photo in photos)
    assert max(float(rest[au]) for au in AU_NAMES) < 0.05
    assert float(smile["AU12"]) > 2
    about = json.loads((tmp_path / "out" / "a-smile.csv.json").read_text())
    assert (about["baseline"], about["profile"]["face_ids"]) == ("profile", [0])
    assert about["profile"]["sha256"] == load_profile(tmp_path / "a.json").sha256
    assert list(about["profile"]["rest"]) == list(AU_NAMES)


def test_live_applies_a_profile_as_process_does(facsline, tmp_path, clip, smiling_profile):
    smiling_profile.save(tmp_path / "p.json")
    facsline("process", clip, "--out", "file.csv", "--profile", "p.json")
    facsline("live", "--source", clip, "--out", "live.csv", "--profile", "p.json")
    file, live = (read_rows(tmp_path / name) for name in ("file.csv", "live.csv"))
    assert live[0]["AU25"] == file[0]["AU25"] == "0.000"
    assert max(float(row["AU12"]) for row in live) < 1.5


@pytest.mark.parametrize("model", [None, DATA / "format-1.facsmodel"])
def test_a_stored_face_reads_as_the_picture_that_it_came_from(smiling_profile, model):
    direct = all_aus(Analyzer(model=model).analyze(SMILE))[0]
    assert smiling_profile.rest(Analyzer(model=model).engine) == pytest.approx(direct, abs=0.08)


def test_only_the_main_face_is_calibrated(read, smiling_profile):
    picture = scene(("a-smile", 150, 180, 80), ("a-smile", 430, 180, 130))
    ((small, large),) = (result.faces for result in analyze(picture, profile=smiling_profile))
    assert (small.calibrated, large.calibrated) == (False, True)
    assert small.aus == read(picture)[0].faces[0].aus
    assert large.aus["AU12"] < 1 < small.aus["AU12"]


def test_the_profile_stays_with_its_face_and_never_passes_to_a_bystander():
    main = MainFace()
    assert main.among([face(0, 30, Status.TOO_SMALL)]) == set()
    assert main.among([face(0, 60), face(1, 100)]) == {1}
    assert main.among([face(0, 60), face(1, 100, Status.TURNED_AWAY), face(2, 200)]) == {1}
    assert main.among([face(0, 60), face(2, 200)]) == set()
    assert main.among([face(0, 60), face(2, 200), face(3, 90)]) == {3}


@given(rest=st.floats(0, 2.5), low=st.floats(0, 5), high=st.floats(0, 5))
def test_subtraction_keeps_the_order_and_both_ends_of_the_scale(rest, low, high):
    first, second, at_rest, top = above_rest(
        np.array([*sorted([low, high]), rest, 5]), np.array(rest)
    )
    assert 0 <= first <= second <= 5
    assert (at_rest, top) == (0, pytest.approx(5))


def test_noise_above_a_high_rest_is_at_most_doubled():
    assert above_rest(np.array(5.0), np.array(4.9)) == pytest.approx(0.2)


def test_an_own_model_has_its_rest_subtracted_and_leaves_the_other_aus_alone(smiling_profile):
    own, brighter = DATA / "format-1.facsmodel", NEUTRAL // 2 + 127
    plain, mixed, shipped = (
        next(analyze(brighter, model=model, profile=profile)).faces[0].aus
        for model, profile in [(own, None), (own, smiling_profile), (None, smiling_profile)]
    )
    rest = smiling_profile.rest(Analyzer(model=own).engine)[list(AU_NAMES).index("AU12")]
    assert 0 < mixed["AU12"] == pytest.approx(5 * (plain["AU12"] - rest) / (5 - rest))
    assert {au for au in AU_NAMES if mixed[au] != shipped[au]} == {"AU12", "AU28"}


def test_a_held_smile_is_never_taken_for_neutral(analyzer):
    held = [SMILE] * 150
    smiles = curve(list(analyze(held)), "AU12")
    assert smiles.min() > 2
    assert np.ptp(smiles) < 0.2
    with pytest.raises(InputError, match="not at rest"):
        analyzer.calibrate(held)


def test_a_span_is_taken_alone_and_without_its_blink(analyzer):
    frames = [SMILE] * 40 + [NEUTRAL] * 8 + [BLINK] * 3 + [NEUTRAL] * 9 + [SMILE] * 40
    profile = analyzer.calibrate(frames, start_s=4, end_s=5.9, fps=10)
    at_rest = all_aus(analyzer.analyze(NEUTRAL))[0]
    assert np.abs(profile.readings(analyzer.engine) - at_rest).max() < 0.3


def test_a_live_source_settles_first_and_ends_by_itself(analyzer):
    def camera():
        yield from [SMILE] * 10
        while True:
            yield NEUTRAL

    profile = analyzer.calibrate(Paced(as_source(camera(), fps=10)))
    assert profile.readings(analyzer.engine)[:, list(AU_NAMES).index("AU12")].max() < 1


@pytest.mark.parametrize(
    ("pictures", "span", "words"),
    [
        ([scene()], {}, "no face"),
        ([scene(("a-neutral", 150, 180, 110), ("b-neutral", 450, 180, 120))], {}, "several faces"),
        ([portrait("a-turned")], {}, "one clear face"),
        ([NEUTRAL] * 3 + [SMILE] * 3 + [BLINK] * 3, {}, "keeps changing"),
        ([NEUTRAL], {"start_s": 5}, "no frame in that span"),
        ([NEUTRAL], {"start_s": 2, "end_s": 1}, "end after it starts"),
        ([NEUTRAL], {"start_s": float("nan")}, "end after it starts"),
        ([NEUTRAL], {"end_s": 61}, "60 s"),
        ([(0, NEUTRAL), (61, NEUTRAL)], {}, "60 s"),
    ],
)
def test_what_is_not_one_resting_face_is_refused(analyzer, pictures, span, words):
    with pytest.raises(InputError, match=words):
        analyzer.calibrate(pictures, **span)


def test_the_command_takes_a_span_and_overwrites_nothing_but_a_profile(facsline, tmp_path):
    video = write_video(tmp_path / "v.mp4", [SMILE] * 30 + [NEUTRAL] * 15)
    assert_refused(facsline("calibrate", video, "--out", "p.json"), "not at rest", "--force")
    assert not (tmp_path / "p.json").exists()
    assert facsline("calibrate", video, "--out", "p.json", "--force").returncode == 0
    assert facsline("calibrate", video, "--out", "p.json", "--start", 1).returncode == 0
    (tmp_path / "notes.json").write_text("{}")
    assert_refused(facsline("calibrate", video, "--out", "notes.json"), "not a readable profile")
    assert (tmp_path / "notes.json").read_text() == "{}"
    assert_refused(facsline("calibrate", video, "--out", video), ".json")
    assert_refused(facsline("calibrate", video, "--out", "no/p.json", "--start", 1), "Cannot write")
    assert_refused(facsline("calibrate", "--out", "p.json"), "--camera")
    (tmp_path / "p.json").rename(tmp_path / "p.csv.json")
    done = facsline("process", video, "--out", "p.csv", "--profile", "p.csv.json")
    assert_refused(done, "overwrite an input")


def test_a_profile_of_format_1_opens_whole(analyzer):
    profile = load_profile(DATA / "profile-1.json")
    assert profile.pictures.shape == (1, 2, 160, 160)
    direct = all_aus(analyzer.analyze(portrait("b-neutral")))[0]
    assert profile.rest(analyzer.engine) == pytest.approx(direct, abs=0.1)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_profile_that_an_editor_saved_again_is_the_same(tmp_path, encoding):
    (tmp_path / "p.json").write_text(
        (DATA / "profile-1.json").read_text(), encoding, newline="\r\n"
    )
    assert load_profile(tmp_path / "p.json").sha256 == load_profile(DATA / "profile-1.json").sha256


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"version": 2}, "Upgrade facsline"),
        ({"format": "facsline-curves"}, "not a profile"),
        ({"pictures": []}, "not a profile"),
        ({"pictures": [7]}, "not a profile"),
        ({"pictures": [base64.b64encode(b"\x89PNG\r\n\x1a\n").decode()]}, "not a profile"),
    ],
)
def test_a_profile_that_does_not_fit_is_refused(facsline, tmp_path, clip, changes, words):
    content = json.loads((DATA / "profile-1.json").read_text()) | changes
    (tmp_path / "p.json").write_text(json.dumps(content))
    assert_refused(facsline("process", clip, "--out", "x.csv", "--profile", "p.json"), words)


@given(at=st.integers(-40, 200) | st.integers(0, 20_000), cut=st.booleans())
def test_a_damaged_profile_is_refused_or_reads_the_same(tmp_path_factory, at, cut):
    data = bytearray((DATA / "profile-1.json").read_bytes())
    data[at] ^= 1
    path = tmp_path_factory.getbasetemp() / "damaged.json"
    path.write_bytes(data[:at] if cut else data)
    try:
        assert load_profile(path).sha256 == load_profile(DATA / "profile-1.json").sha256
    except InputError as error:
        assert str(path) in str(error)
