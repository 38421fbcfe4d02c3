"""Video as devices really save it."""

import struct
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from av.video.reformatter import ColorTrc
from hypothesis import given
from hypothesis import strategies as st
from media import portrait, scene, smile_clip, write_video
from support import all_aus, curve

from facsline.realtime.sources.timeline import Timeline

OFF_CENTRE = scene(("a-posed", 200, 150, 110), size=(480, 320))


def assert_same_face(got, expected, aus=0.4):
    """Within what lossy coding changes."""
    (a,), (b,) = got.faces, expected.faces
    assert (a.box.x, a.box.y, a.box.w) == pytest.approx((b.box.x, b.box.y, b.box.w), abs=4)
    assert (a.yaw_deg, a.roll_deg) == pytest.approx((b.yaw_deg, b.roll_deg), abs=4)
    assert a.aus == pytest.approx(b.aus, abs=aus)


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
def test_rotation_metadata_is_applied(tmp_path, read, degrees, mirrored):
    # A player turns anticlockwise by `degrees`, and then mirrors.
    stored = np.rot90(OFF_CENTRE[:, ::-1] if mirrored else OFF_CENTRE, -degrees // 90)
    path = write_video(
        tmp_path / "phone.mp4",
        [stored] * 3,
        setup=lambda stream: stream.set_display_rotation(degrees, hflip=mirrored),
        crf=10,
    )
    assert_same_face(read(path)[0], read(OFF_CENTRE)[0])


def test_pixels_that_are_not_square_are_stretched(tmp_path, read):
    def anamorphic(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(4, 3)

    stored = cv2.resize(OFF_CENTRE, (360, 320), interpolation=cv2.INTER_AREA)
    path = write_video(tmp_path / "hdv.mp4", [stored] * 3, setup=anamorphic, crf=10)
    assert_same_face(read(path)[0], read(OFF_CENTRE)[0])


@pytest.mark.parametrize("name", ["android.mp4", "android.mkv"])
def test_time_follows_a_variable_frame_rate_to_the_last_frame(tmp_path, read, name):
    times_ms = np.cumsum([0, *np.random.default_rng(0).choice([16, 33, 50, 200], 29)]).tolist()
    results = read(write_video(tmp_path / name, smile_clip(), times_ms=times_ms))
    assert [1000 * result.time_s for result in results] == pytest.approx(times_ms, abs=0.01)


@pytest.mark.parametrize(("name", "first_ms"), [("late.ts", 90_000), ("early.mkv", -200)])
def test_time_starts_at_zero(tmp_path, read, name, first_ms):
    times_ms = [first_ms + 40 * i for i in range(12)]
    results = read(write_video(tmp_path / name, smile_clip(12), times_ms=times_ms))
    assert [result.time_s for result in results] == pytest.approx(0.04 * np.arange(12))


def test_joined_recordings_keep_counting(tmp_path, read):
    part = write_video(tmp_path / "part.mpg", smile_clip(60), codec="mpeg2video").read_bytes()
    (tmp_path / "joined.mpg").write_bytes(part + part)
    results = read(tmp_path / "joined.mpg")
    assert [result.time_s for result in results] == pytest.approx(np.arange(120) / 30, abs=1e-3)


@given(st.lists(st.none() | st.floats(-1e6, 1e6), min_size=1))
def test_any_timestamps_start_at_zero_and_never_go_back(stamps):
    timeline = Timeline()
    times = [timeline.place(stamp, 0.04) for stamp in stamps]
    assert times[0] == 0
    assert times == sorted(times)


def test_a_browser_recording_has_no_length_or_rate_in_its_header(tmp_path, read):
    times_ms = [33 * i + i % 3 for i in range(20)]
    path = write_video(
        tmp_path / "a.webm", smile_clip(20), codec="libvpx", times_ms=times_ms, muxer={"live": "1"}
    )
    assert [round(1000 * result.time_s) for result in read(path)] == times_ms


@pytest.mark.parametrize("length_ms", [100, 3_600_000])
def test_a_wrong_length_in_the_header_changes_nothing(tmp_path, read, length_ms):
    path = write_video(tmp_path / "a.mkv", smile_clip())
    data = path.read_bytes()
    at = data.index(b"\x44\x89\x88") + 3
    path.write_bytes(data[:at] + struct.pack(">d", length_ms) + data[at + 8 :])
    assert len(read(path)) == 30


@pytest.mark.parametrize(
    ("name", "codec", "pixels"),
    [
        ("a.mp4", "libx264", "yuv420p"),
        ("a.mov", "libx264", "yuv444p"),
        ("a.mkv", "libx264", "yuv420p10le"),
        ("a.flv", "libx264", "yuv420p"),
        ("b.avi", "libx264", "yuv420p"),
        ("a.h264", "libx264", "yuv420p"),
        ("b.mp4", "libx265", "yuv420p10le"),
        ("a.webm", "libvpx-vp9", "yuv420p"),
        ("a.avi", "mjpeg", "yuvj422p"),
        ("c.avi", "rawvideo", "yuyv422"),
        ("b.mkv", "ffv1", "gray"),
        ("b.mov", "png", "rgb24"),
        ("a.mpg", "mpeg2video", "yuv420p"),
        ("a.wmv", "wmv2", "yuv420p"),
    ],
)
def test_every_format_reads_like_the_original(tmp_path, read, name, codec, pixels):
    def set_pixels(stream):
        stream.codec_context.pix_fmt = pixels

    pictures = smile_clip(15)
    results = read(write_video(tmp_path / name, pictures, codec=codec, setup=set_pixels))
    assert [result.frame for result in results] == list(range(15))
    assert [result.time_s for result in results] == pytest.approx(np.arange(15) / 30, abs=2e-3)
    assert np.abs(all_aus(results) - all_aus(read(pictures))).mean() < 0.08


def test_a_fast_avi_loses_no_frame(tmp_path, read):
    def fast(stream):
        stream.codec_context.framerate = Fraction(120)
        stream.codec_context.time_base = stream.time_base = Fraction(1, 120)

    results = read(write_video(tmp_path / "a.avi", smile_clip(50), codec="mpeg4", setup=fast))
    assert [result.time_s for result in results] == pytest.approx(np.arange(50) / 120)


def _pq(nits):
    power = (nits / 10_000) ** 0.1593017578125
    return ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375


def _hlg(nits):
    light = (nits / 1000) ** (1 / 1.2)
    bright = 0.17883277 * np.log(np.maximum(12 * light - 0.28466892, 1e-6)) + 0.55991073
    return np.where(light <= 1 / 12, np.sqrt(3 * light), bright)


@pytest.mark.parametrize(
    ("encode", "transfer"), [(_pq, ColorTrc.SMPTE2084), (_hlg, ColorTrc.ARIB_STD_B67)]
)
@pytest.mark.parametrize(("colour", "tolerance"), [(False, 0.25), (True, 0.35)])
def test_hdr_reads_like_the_original(tmp_path, read, encode, transfer, colour, tolerance):
    # HDR's luma weighs the colours otherwise, which no curve on luma can undo. It moves AU07 most.
    original = portrait("a-smile") if colour else portrait("a-smile")[..., [1, 1, 1]]
    signal = np.rint(65535 * encode(203 * (original / 255) ** 2.4)).astype(np.uint16)
    frame = av.VideoFrame.from_ndarray(signal, format="rgb48le").reformat(format="yuv420p10le")
    frame.color_trc = transfer
    with av.open(tmp_path / "hdr.mov", "w") as container:
        stream = container.add_stream("libx264", 30, {"crf": "8"})
        encoder = stream.codec_context
        encoder.width, encoder.height, encoder.pix_fmt = 288, 360, "yuv420p10le"
        encoder.color_trc = transfer
        container.mux([*stream.encode(frame), *stream.encode()])
    assert_same_face(read(tmp_path / "hdr.mov")[0], read(original)[0], aus=tolerance)


def test_the_picture_may_change_size_part_way(tmp_path, read):
    large = [cv2.resize(picture, (640, 480)) for picture in smile_clip(9)]
    parts = [
        write_video(tmp_path / "a.h264", smile_clip(9)),
        write_video(tmp_path / "b.h264", large),
    ]
    (tmp_path / "call.h264").write_bytes(b"".join(part.read_bytes() for part in parts))
    smiles = curve(read(tmp_path / "call.h264"), "AU12")
    assert smiles[9:] == pytest.approx(smiles[:9], abs=0.5)


@pytest.mark.parametrize("name", ["café 顔.mp4", "100%d.mp4", "10:30.mp4", "concat:a|b.mp4"])
def test_a_file_name_is_only_a_name(tmp_path, read, clip, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).write_bytes(clip.read_bytes())
    assert len(read(name)) == 30
