import json
import os
import resource
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from media import DATA, scene, write_audio, write_video
from PIL import Image
from support import CLI, assert_refused, read_rows, require, run_cli, wait_until

from facsline.engines import load_model
from facsline.facs import AU_NAMES
from facsline.realtime import analyze

HEADER = (
    "frame,time_s,face_id,status,confidence,box_x,box_y,box_w,box_h,yaw_deg,pitch_deg,roll_deg,"
    "AU01,AU02,AU04,AU05,AU06,AU07,AU09,AU10,AU12,AU14,AU15,AU17,AU18,AU20,"
    "AU24,AU25,AU26,AU28,AU45"
)


def sidecar(path):
    return json.loads(path.with_name(f"{path.name}.json").read_text())


@pytest.fixture(scope="module")
def russian(tmp_path_factory):
    """An environment whose locale writes decimal commas."""
    require(Path("/usr/share/i18n/locales/ru_RU").exists(), "the locales package")
    folder = tmp_path_factory.mktemp("locales")
    subprocess.run(["localedef", "-i", "ru_RU", "-f", "UTF-8", folder / "ru_RU.UTF-8"], check=True)
    env = os.environ | {"LOCPATH": str(folder), "LC_ALL": "ru_RU.UTF-8"}
    assert subprocess.check_output(["locale", "decimal_point"], env=env) == b",\n"
    return env


def test_a_locale_with_decimal_commas_changes_nothing(tmp_path, clip, russian):
    run_cli("process", clip, "--out", tmp_path / "ru.csv", env=russian)
    run_cli("process", clip, "--out", tmp_path / "plain.csv")
    assert (tmp_path / "ru.csv").read_bytes() == (tmp_path / "plain.csv").read_bytes()


@pytest.mark.parametrize("smooth", ["on", "off"])
def test_the_csv_holds_what_the_api_gives(tmp_path, clip, smooth):
    out = tmp_path / "résultat 顔.csv"
    done = run_cli("process", clip, "--out", out, "--smooth", smooth)
    assert (done.returncode, done.stderr) == (0, "")
    assert "30 frames, 1 face; rows: 30 ok" in done.stdout
    assert out.read_bytes().startswith(HEADER.encode() + b"\n")
    for row, result in zip(read_rows(out), analyze(clip, smooth=smooth == "on"), strict=True):
        assert {au: float(row[au]) for au in AU_NAMES} == pytest.approx(
            result.faces[0].aus, abs=6e-4
        )
    made_by = sidecar(out)
    assert made_by["model"]["sha256"] == load_model().sha256
    assert (made_by["version"], made_by["backend"], made_by["baseline"]) == (1, "cpu", "none")
    assert (made_by["smoothing"] == "off") == (smooth == "off")
    assert (made_by["complete"], made_by["frames"]) == (True, 30)
    assert sorted(tmp_path.iterdir()) == [out, tmp_path / f"{out.name}.json"]


def test_cells_are_empty_where_nothing_was_read(tmp_path):
    two = scene(("a-smile", 200, 180, 130), ("b-smile", 500, 180, 30))
    video = write_video(tmp_path / "a.mp4", [two] * 3 + [scene()] * 2, crf=12)
    done = run_cli("process", video, "--out", tmp_path / "a.csv")
    rows = read_rows(tmp_path / "a.csv")
    assert "3 ok, 2 no_face, 3 too_small" in done.stdout
    assert [row["frame"] for row in rows] == list("00112234")
    filled = {row["status"]: [name for name, cell in row.items() if cell] for row in rows}
    assert filled["ok"] == HEADER.split(",")
    assert filled["too_small"] == HEADER.split(",")[:12]
    assert filled["no_face"] == ["frame", "time_s", "status"]


def test_several_inputs_get_a_csv_each_and_a_bad_one_stops_no_other(tmp_path, clip):
    (tmp_path / "study/p1").mkdir(parents=True)
    shutil.copy(DATA / "a-smile.jpg", tmp_path / "study/p1/FACE.JPG")
    for name in ("study/notes.txt", "study/._FACE.JPG", "bad.mp4"):
        (tmp_path / name).write_text("not a video")
    done = run_cli("process", "bad.mp4", clip, "study", "--out", "new/results/", cwd=tmp_path)
    assert_refused(done, "bad.mp4")
    assert "Finished 2 of 3 inputs. With errors: bad.mp4" in done.stdout
    made = {str(p.relative_to(tmp_path)): len(read_rows(p)) for p in tmp_path.rglob("*.csv")}
    assert made == {"new/results/smile.csv": 30, "new/results/p1/FACE.csv": 1}


def test_a_later_input_of_the_same_name_does_not_replace_a_result(tmp_path):
    for person in "ab":
        (tmp_path / person).mkdir()
        shutil.copy(DATA / f"{person}-smile.jpg", tmp_path / person / "face.jpg")
    for _ in range(2):
        assert run_cli("process", "a/face.jpg", "--out", "out/", cwd=tmp_path).returncode == 0
    assert_refused(run_cli("process", "b/face.jpg", "--out", "out/", cwd=tmp_path), "a/face.jpg")


BAD_INPUTS = {
    "missing.mp4": (lambda path: None, "does not exist"),
    "empty.mp4": (lambda path: path.touch(), "is empty"),
    "voice.m4a": (write_audio, "no video track"),
    "text.mp4": (lambda path: path.write_text("frame,AU12\n" * 500), "not a video"),
    "notes.txt": (lambda path: path.write_text("Some notes.\n" * 500), "not a video"),
    "text.jpg": (lambda path: path.write_text("Some notes.\n"), "not a picture"),
    "two\nlines\x1b[2J.mp4": (lambda path: None, r"two\nlines\x1b[2J.mp4"),
}


@pytest.mark.parametrize("command", [["process"], ["live", "--source"]], ids=["process", "live"])
@pytest.mark.parametrize("name", BAD_INPUTS)
def test_a_bad_input_is_one_line_and_spares_the_output(tmp_path, command, name):
    make, words = BAD_INPUTS[name]
    make(tmp_path / name)
    (tmp_path / "out.csv").write_text("earlier")
    before = set(tmp_path.iterdir())
    assert_refused(run_cli(*command, name, "--out", "out.csv", cwd=tmp_path), words)
    assert (tmp_path / "out.csv").read_text() == "earlier"
    assert set(tmp_path.iterdir()) == before


@pytest.mark.parametrize(
    "out", ["no/such.csv", "file/a.csv", "file/", "pipe.csv", "x" * 300 + ".csv"]
)
def test_an_output_that_cannot_be_written_is_one_line(tmp_path, clip, out):
    (tmp_path / "file").write_text("earlier")
    os.mkfifo(tmp_path / "pipe.csv")
    assert_refused(run_cli("process", clip, "--out", out, cwd=tmp_path), out.rstrip("/"), "Choose")
    assert (tmp_path / "file").read_text() == "earlier"


@pytest.mark.parametrize("command", [["process"], ["live", "--source"]], ids=["process", "live"])
@pytest.mark.parametrize("out", ["a.mp4", "soft.csv", "hard.csv", "side.csv"])
def test_the_output_never_overwrites_an_input(tmp_path, clip, command, out):
    video = shutil.copy(clip, tmp_path / "a.mp4")
    (tmp_path / "soft.csv").symlink_to(video)
    (tmp_path / "side.csv.json").symlink_to(video)
    (tmp_path / "hard.csv").hardlink_to(video)
    assert_refused(run_cli(*command, video, "--out", out, cwd=tmp_path), "overwrite an input")
    assert video.read_bytes() == clip.read_bytes()


@pytest.mark.parametrize("room", [100, 2000])
def test_a_full_disk_leaves_whole_rows_or_the_earlier_file(tmp_path, clip, room):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    out = tmp_path / "a.csv"
    out.write_text("earlier")
    assert_refused(run_cli("process", clip, "--out", out, preexec_fn=limit), "Cannot write")
    if room == 100:
        assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]
    else:
        assert out.read_text().endswith("\n")
        assert (sidecar(out)["complete"], sidecar(out)["frames"]) == (False, len(read_rows(out)))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_rows_are_written_as_made_and_an_interrupted_csv_is_valid(tmp_path, long_clip, number):
    out = tmp_path / "a.csv"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*CLI, "process", long_clip, "--out", out], **pipes) as running:
        wait_until(lambda: out.exists() and out.stat().st_size > 2000, "rows")
        running.send_signal(number)
        _, errors = running.communicate(timeout=30)
    rows = read_rows(out)
    assert (running.returncode, errors) == (-9 if number == signal.SIGKILL else 130, "")
    assert 10 < len(rows) < 3000
    assert all(row["frame"] == str(i) and row["AU45"] for i, row in enumerate(rows))
    assert not sidecar(out)["complete"]


def test_demo_writes_curves_that_follow_the_clip_and_a_plot(tmp_path):
    assert run_cli("demo", cwd=tmp_path).returncode == 0
    rows = read_rows(tmp_path / "facsline-demo/demo.csv")
    assert {(row["face_id"], row["status"]) for row in rows} == {("0", "ok")}
    for au, peak_s in {"AU12": 1.6, "AU45": 3.03, "AU26": 4.3, "AU04": 6.4}.items():
        assert float(rows[round(30 * peak_s)][au]) > float(rows[5][au]) + 1, au
    with Image.open(tmp_path / "facsline-demo/demo.png") as plot:
        assert plot.width > 1000


def test_a_usage_error_is_one_line():
    assert_refused(run_cli("process", "a.mp4"), "--out")
