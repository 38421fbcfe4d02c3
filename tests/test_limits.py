"""Past each stated limit comes a quick refusal, within a cap on memory and processor time."""

import resource

import numpy as np
import pytest
from media import scene, write_video
from PIL import Image
from support import assert_refused, read_rows, run_cli


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))


def crowd(path, count):
    faces = [("a-neutral", 70 + 130 * (n % 13), 90 + 170 * (n // 13), 76) for n in range(count)]
    Image.fromarray(scene(*faces, size=(1700, 1540))).save(path, quality=90)
    return path


def test_a_hundred_faces_are_read_and_more_are_refused(tmp_path):
    out = tmp_path / "a.csv"
    assert (
        run_cli(
            "process", crowd(tmp_path / "a.jpg", 100), "--out", out, preexec_fn=capped
        ).returncode
        == 0
    )
    assert len(read_rows(out)) == 100
    done = run_cli("process", crowd(tmp_path / "b.jpg", 117), "--out", out, preexec_fn=capped)
    assert_refused(done, "b.jpg", "over 100 faces")


def test_a_crowd_ends_one_live_source_and_no_other(tmp_path, long_clip):
    sources = ["--source", crowd(tmp_path / "b.jpg", 117), "--source", long_clip]
    done = run_cli("live", *sources, "--duration", 5)
    assert done.returncode == 1
    assert "over 100 faces" in done.stderr
    assert "long.mp4: " in done.stdout


@pytest.mark.parametrize("size", [(16_400, 16), (13_000, 12_000)])
def test_a_picture_past_the_limit_is_refused(tmp_path, size):
    Image.new("1", size).save(tmp_path / "a.png")
    done = run_cli("process", tmp_path / "a.png", "--out", tmp_path / "a.csv", preexec_fn=capped)
    assert_refused(done, "over the limit")


def test_so_is_a_video(tmp_path):
    video = write_video(tmp_path / "a.mkv", [np.zeros((16, 16_400, 3), np.uint8)], codec="ffv1")
    done = run_cli("process", video, "--out", tmp_path / "a.csv", preexec_fn=capped)
    assert_refused(done, "over the limit")
