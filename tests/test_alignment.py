import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from media import portrait

from facsline.engines import CropSpec
from facsline.realtime.align import crop_region
from facsline.realtime.faces import FaceNetworks, Tracker
from facsline.realtime.faces.drift import THUMBNAIL_PX, Anchor
from facsline.realtime.picture import Picture, Square
from facsline.realtime.sources import Frame

NEUTRAL = portrait("a-neutral")


@pytest.fixture(scope="module")
def face():
    ((_, faces),) = Tracker(FaceNetworks()).track([Frame(0, 0, Picture.from_rgb(NEUTRAL))])
    return faces[0]


def carry(face, pixels, after_s=0.04):
    anchor = Anchor(face, Picture.from_rgb(NEUTRAL).grey(face.region, THUMBNAIL_PX), 0)
    return anchor.carry(Picture.from_rgb(pixels), face.region, after_s)


@given(distance=st.floats(20, 300), angle=st.floats(-1.5, 1.5), follows_mouth=st.booleans())
def test_the_eyes_land_on_their_place_in_the_crop(distance, angle, follows_mouth):
    reach = distance / 2 * np.array([np.cos(angle), np.sin(angle), 0])
    down = 2 * np.array([-reach[1], reach[0], 0])
    anchors = np.array([[321.3, 250.8, 0]]) + np.array([-reach, reach, down + reach / 4])
    pixels = np.zeros((541, 647, 3), np.uint8)
    for x, y, _ in anchors[:2]:
        # In sixteenths of a pixel, from the first pixel's centre.
        centre = (round(16 * (x - 0.5)), round(16 * (y - 0.5)))
        cv2.circle(pixels, centre, round(2 * distance), (255, 255, 255), -1, cv2.LINE_AA, 4)
    region = crop_region(anchors, CropSpec(64, 24, 19, follows_mouth))
    crop = Picture.from_rgb(pixels).grey(region, 64) - 16.0
    for half, expected_x in ((crop[:, :32], 20), (crop[:, 32:], 12)):
        moments = cv2.moments(half)
        found = (moments["m10"] / moments["m00"] + 0.5, moments["m01"] / moments["m00"] + 0.5)
        assert found == pytest.approx((expected_x, 19), abs=0.2)


@given(aside=st.floats(-30, 30), below=st.floats(65, 110))
def test_only_a_crop_that_follows_the_mouth_keeps_it_in_place(aside, below):
    anchors = np.array([[-50, 0, 0], [50, 0, 0], [aside, below, 0]])

    def mouth_in(spec):
        return np.linalg.solve(crop_region(anchors, spec).from_patch(64), (aside, below, 1))[:2]

    assert mouth_in(CropSpec(64, 25, 20, True)) == pytest.approx((32, 42), abs=1.6)
    assert mouth_in(CropSpec(64, 25, 20, False)) == pytest.approx((32 + aside / 4, 20 + below / 4))


@pytest.mark.parametrize("side", [300, 500, 900, 1300])
def test_fine_texture_does_not_alias_into_a_crop(side):
    stripes = np.zeros((1400, 1400, 3), np.uint8)
    stripes[:, ::2] = 255
    assert Picture.from_rgb(stripes).grey(Square(700, 700, side), 64).std() < 2


@given(dx=st.floats(-3, 3), dy=st.floats(-3, 3), turn=st.floats(-2, 2), zoom=st.floats(0.98, 1.02))
def test_carried_landmarks_follow_a_small_movement(face, dx, dy, turn, zoom):
    matrix = cv2.getRotationMatrix2D((144, 150), turn, zoom) + np.array([[0, 0, dx], [0, 0, dy]])
    moved = cv2.warpAffine(NEUTRAL, matrix, (288, 360), borderMode=cv2.BORDER_REPLICATE)
    expected = face.anchors[:2, :2] @ matrix[:, :2].T + matrix[:, 2]
    assert carry(face, moved).anchors[:2, :2] == pytest.approx(expected, abs=0.5)


@pytest.mark.parametrize("other", ["b-neutral", "a-smile", "a-posed"])
def test_any_other_change_calls_for_a_new_fit(face, other):
    assert carry(face, portrait(other)) is None


def test_a_fit_is_not_carried_for_long(face):
    assert carry(face, NEUTRAL, 0.1) is not None
    assert carry(face, NEUTRAL, 0.3) is None
