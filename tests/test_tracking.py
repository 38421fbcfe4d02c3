import math

import numpy as np
import pytest
from media import portrait, scene
from support import all_aus

from facsline.realtime import Analyzer, Status

EMPTY = scene()


def ids(results):
    return [[face.face_id for face in result.faces] for result in results]


def centre(face):
    return face.box.x + face.box.w / 2


def test_each_face_has_its_own_id_and_values(read):
    faces = [("a-smile", 110), ("b-neutral", 320), ("c-smile", 530)]
    results = read(scene(*[(name, x + i, 180, 100) for name, x in faces]) for i in range(12))
    assert ids(results) == [[0, 1, 2]] * 12
    for result in results:
        assert [face.aus["AU12"] > 1.5 for face in result.faces] == [True, False, True]


def test_each_face_has_its_own_smoother():
    def frames(neighbour):
        for i in range(12):
            yield scene(("a-smile", 160, 180, 100), (neighbour[i % 2], 480, 180, 100))

    analyzer = Analyzer()
    calm, busy = (
        [result.faces[0] for result in analyzer.analyze(frames(neighbour))]
        for neighbour in (["b-neutral"] * 2, ["b-neutral", "b-smile"])
    )
    assert calm == busy


@pytest.mark.parametrize("others", [[], [("b-neutral", 500, 700, 300)]], ids=["alone", "second"])
@pytest.mark.parametrize(
    ("x", "y", "start"), [(70, 90, 1), (960, 540, 4), (1280, 200, 7), (1850, 990, 10)]
)
def test_a_small_face_in_1080p_is_found_within_half_a_second(read, others, x, y, start):
    before = scene(*others, size=(1920, 1080))
    after = scene(*others, ("a-smile", x, y, 80), size=(1920, 1080))
    results = read([before] * start + [after] * 20)
    for result in results[start + 15 :]:
        assert [face.status for face in result.faces] == [Status.OK] * (len(others) + 1)
        assert result.faces[-1].aus["AU12"] > 1.5


def test_a_face_that_appears_in_a_dark_scene_is_found_as_soon(read):
    before, after = (scene(*f, size=(1280, 720)) // 8 for f in ([], [("c-smile", 900, 300, 80)]))
    assert ids(read([before] * 5 + [after] * 18))[20:] == [[0]] * 3


def test_frames_without_a_face_are_kept_and_a_new_face_has_no_missing_start(read):
    face = scene(("a-neutral", 320, 180, 130))
    assert ids(read([EMPTY] * 4 + [face] * 5 + [EMPTY] * 3)) == [[]] * 4 + [[0]] * 5 + [[]] * 3


def test_a_face_that_flickers_for_a_frame_gets_no_row_and_uses_no_id(read):
    flash, stays = scene(("b-neutral", 150, 180, 130)), scene(("a-neutral", 450, 180, 130))
    assert ids(read([EMPTY, flash, EMPTY, EMPTY] + [stays] * 3)) == [[]] * 4 + [[0]] * 3


def test_a_slide_show_needs_no_confirmation(read):
    slides = [scene((f"{name}-neutral", 110 + 210 * i, 180, 100)) for i, name in enumerate("abc")]
    assert ids(read(slides, fps=1)) == [[0], [1], [2]]


def test_a_face_hidden_for_a_moment_keeps_its_id(read):
    face = scene(("a-neutral", 320, 180, 130))
    assert ids(read([face] * 5 + [EMPTY] * 10 + [face] * 5)) == [[0]] * 5 + [[]] * 10 + [[0]] * 5


@pytest.mark.parametrize("gap", [0, 5])
@pytest.mark.parametrize(("first", "second"), ["ab", "bc", "ca"])
def test_another_person_in_the_same_place_gets_another_id(read, first, second, gap):
    one, two = (scene((f"{name}-neutral", 320, 180, 130)) for name in (first, second))
    assert ids(read([one] * 5 + [EMPTY] * gap + [two] * 5)) == [[0]] * 5 + [[]] * gap + [[1]] * 5


@pytest.mark.parametrize("step", [4, 10])
@pytest.mark.parametrize(("behind", "front"), [("a-smile", "b-neutral"), ("b-neutral", "c-smile")])
def test_people_who_cross_never_swap_ids(read, behind, front, step):
    places = [(120 + d, 520 - d) for d in range(0, 401, step)]
    results = read(scene((behind, x, 180, 100), (front, y, 180, 100)) for x, y in places)
    assert ids(results)[0] == [0, 1]
    assert len(results[-1].faces) == 2
    assert {face_id for frame in ids(results) for face_id in frame} <= {0, 1, 2}
    for result, (behind_x, front_x) in zip(results, places, strict=True):
        assert 1 in [face.face_id for face in result.faces]
        for face in result.faces:
            assert centre(face) == pytest.approx(front_x if face.face_id == 1 else behind_x, abs=12)


def test_a_face_that_moves_fast_stays_one_face(read):
    path = [320 + 200 * math.sin(i / 5) for i in range(40)]
    results = read(scene(("a-neutral", x, 180, 100)) for x in path)
    assert ids(results) == [[0]] * 40
    assert [centre(result.faces[0]) for result in results] == pytest.approx(path, abs=8)


@pytest.mark.parametrize(
    ("picture", "status"),
    [
        pytest.param(scene(("a-smile", 320, 180, 30)), Status.TOO_SMALL, id="far"),
        pytest.param(portrait("a-turned"), Status.TURNED_AWAY, id="turned"),
        pytest.param(portrait("a-smile")[:190], Status.TURNED_AWAY, id="mouth cut off"),
    ],
)
def test_a_face_that_cannot_be_read_has_a_status_and_no_values(read, picture, status):
    results = read([picture] * 3)
    assert [face.status for result in results for face in result.faces] == [status] * 3
    assert np.isnan(all_aus(results)).all()


def test_pose_has_the_documented_signs(read):
    (face,) = read(portrait("a-posed"))[0].faces
    assert (face.yaw_deg, face.pitch_deg, face.roll_deg) == pytest.approx((25, 15, -10), abs=7)


@pytest.mark.parametrize("name", ["a-smile", "b-smile", "c-smile"])
def test_a_face_that_is_upside_down_is_turned_before_it_is_read(read, name):
    (face,) = read(portrait(name)[::-1, ::-1])[0].faces
    assert abs(face.roll_deg) > 160
    assert face.aus["AU12"] > 1


def test_noise_holds_no_face(read):
    noise = np.random.default_rng(0).integers(0, 256, (20, 240, 320, 3), np.uint8)
    assert ids(read(noise)) == [[]] * 20


@pytest.mark.parametrize("stamps", [[5, 4.9, 4.8, -3, -3, 1e9], [0] * 6], ids=["wild", "frozen"])
def test_tracking_and_smoothing_survive_any_timestamps(stamps):
    pictures = [portrait("a-neutral")] * 3 + [portrait("a-smile")] * 3
    results = list(Analyzer().analyze(zip(stamps, pictures, strict=True)))
    assert [result.faces[0].aus["AU12"] > 1.5 for result in results] == [False] * 3 + [True] * 3
