"""A damaged file gives its sound frames, exactly, and says where it broke."""

import numpy as np
import pytest
from media import packet_spans, smile_clip, write_video
from support import read_rows, run_cli

from facsline.facs import DamagedInputError
from facsline.realtime.picture import Square
from facsline.realtime.sources import as_source

FORMATS = {
    "a.mp4": {"muxer": {"movflags": "faststart"}},
    "fragments.mp4": {"muxer": {"movflags": "frag_keyframe+empty_moov"}},
    "a.mkv": {},
    "a.ts": {},
    "a.flv": {},
    "a.avi": {"codec": "mpeg4"},
    "mjpeg.avi": {
        "codec": "mjpeg",
        "setup": lambda s: setattr(s.codec_context, "pix_fmt", "yuvj420p"),
    },
}


def make(folder, name):
    """Three seconds with a keyframe every half second, and noise that gives each packet bulk."""
    noise = np.random.default_rng(0).integers(0, 24, (90, 240, 320, 1), np.uint8)
    pictures = [
        picture // 8 * 7 + grain for picture, grain in zip(smile_clip(90), noise, strict=True)
    ]
    options = {"crf": 18} if "codec" not in FORMATS[name] else {}
    return write_video(folder / name, pictures, g=15, **options, **FORMATS[name])


def decode(path):
    """Each frame's pixels by its number and time, and the error if there was one."""
    frames = {}
    try:
        for frame in as_source(path).frames(None):
            frames[frame.index, round(frame.time_s, 3)] = frame.picture.grey(
                Square(160, 120, 320), 160
            )
    except DamagedInputError as error:
        return frames, str(error)
    return frames, None


def assert_all_sound(frames, whole):
    assert all(np.array_equal(pixels, whole[key]) for key, pixels in frames.items())


@pytest.mark.parametrize("name", FORMATS)
def test_a_file_cut_short(tmp_path, name):
    path = make(tmp_path, name)
    whole, error = decode(path)
    assert (len(whole), error) == (90, None)
    position, size = packet_spans(path)[50]
    path.write_bytes(path.read_bytes()[: position + size // 2])
    frames, error = decode(path)
    assert 44 <= len(frames) <= 50
    assert_all_sound(frames, whole)
    assert "to its end" in error


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi"])
def test_a_file_cut_between_packets_near_its_end(tmp_path, name):
    path = make(tmp_path, name)
    path.write_bytes(path.read_bytes()[: sum(packet_spans(path)[87])])
    assert "to its end" in decode(path)[1]


@pytest.mark.parametrize("name", FORMATS)
def test_reading_resumes_after_a_hole(tmp_path, name):
    path = make(tmp_path, name)
    whole, _ = decode(path)
    spans = packet_spans(path)
    start, end = spans[37][0] + spans[37][1] // 2, spans[41][0] + spans[41][1] // 2
    data = path.read_bytes()
    path.write_bytes(data[:start] + bytes(end - start) + data[end:])
    frames, error = decode(path)
    assert 60 <= len(frames) < 90
    assert max(frames) == max(whole)
    assert_all_sound(frames, whole)
    assert "is damaged from frame 3" in error


def test_frames_after_a_hole_keep_their_numbers(tmp_path):
    path = make(tmp_path, "a.mp4")
    position, size = packet_spans(path)[37]
    data = path.read_bytes()
    path.write_bytes(data[:position] + b"\xff" * size + data[position + size :])
    done = run_cli("process", path, "--out", tmp_path / "a.csv")
    rows = read_rows(tmp_path / "a.csv")
    assert done.returncode == 1
    assert "to 1.50 s" in done.stderr
    assert "incomplete" in done.stdout
    assert rows[-1]["frame"] == "89"
    assert all(int(row["frame"]) == round(30 * float(row["time_s"])) for row in rows)


def test_a_recording_that_begins_between_keyframes_is_not_damaged(tmp_path):
    path = make(tmp_path, "a.ts")
    path.write_bytes(path.read_bytes()[packet_spans(path)[7][0] :])
    frames, error = decode(path)
    assert (len(frames), error) == (75, None)
