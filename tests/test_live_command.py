import json
import re
import resource
import shlex
import shutil
import signal
import subprocess

import numpy as np
import pytest
from media import portrait, smile_clip, write_video
from support import CLI, assert_refused, read_rows, require, run_cli, wait_until


def test_live_is_paced_and_records_what_process_does(tmp_path):
    # Slow enough that no frame is dropped on a busy machine.
    write_video(tmp_path / "=a.mp4", smile_clip(12), times_ms=range(0, 2400, 200))
    done = run_cli("live", "--source", "=a.mp4", "--out", "live.csv", cwd=tmp_path)
    written_s = (tmp_path / "live.csv").stat().st_mtime
    run_cli("process", "=a.mp4", "--out", "file.csv", cwd=tmp_path)
    live = read_rows(tmp_path / "live.csv")
    assert list(live[0])[-2:] == ["source", "unix_time_s"]
    assert {row.pop("source") for row in live} == {"./=a.mp4"}
    captured_s = np.array([float(row.pop("unix_time_s")) for row in live])
    assert np.diff(captured_s) == pytest.approx([0.2] * 11, abs=1e-3)
    assert written_s > captured_s[-1] - 0.05
    assert live == read_rows(tmp_path / "file.csv")
    assert (done.returncode, done.stderr) == (0, "")
    assert re.search(r"\d fps  latency \d+ ms  dropped 0  face 0 AU01=\d\.\d", done.stdout)
    assert "\x1b" not in done.stdout


def test_duration_ends_it_and_an_earlier_recording_is_kept(tmp_path, long_clip):
    out = tmp_path / "a.csv"
    out.write_text("earlier")
    done = run_cli("live", "--source", long_clip, "--out", out, "--duration", "0.5")
    assert done.returncode == 0
    assert 0 < float(read_rows(out)[-1]["time_s"]) < 0.5
    assert (tmp_path / "a.1.csv").read_text() == "earlier"
    assert "a.1.csv" in done.stdout


def test_a_full_disk_leaves_an_earlier_recording_where_it_was(tmp_path, clip):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    out = tmp_path / "a.csv"
    out.write_text("earlier")
    assert_refused(
        run_cli("live", "--source", clip, "--out", out, preexec_fn=limit), "Cannot write"
    )
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a.csv": "earlier"}


def test_an_earlier_recording_behind_a_link_is_kept(tmp_path, clip):
    (tmp_path / "real.csv").write_text("earlier")
    (tmp_path / "a.csv").symlink_to("real.csv")
    assert run_cli("live", "--source", clip, "--out", tmp_path / "a.csv").returncode == 0
    assert (tmp_path / "real.1.csv").read_text() == "earlier"
    assert read_rows(tmp_path / "a.csv")[0]["frame"] == "0"


def test_ctrl_c_is_a_normal_end(tmp_path, long_clip):
    out = tmp_path / "a.csv"
    command = [*CLI, "live", "--source", long_clip, "--out", out]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as running:
        wait_until(lambda: out.exists() and out.stat().st_size > 2000, "rows")
        running.send_signal(signal.SIGINT)
        _, errors = running.communicate(timeout=30)
    rows = read_rows(out)
    assert (running.returncode, errors) == (0, b"")
    assert all(row["unix_time_s"] for row in rows)
    made_by = json.loads((tmp_path / "a.csv.json").read_text())
    assert (made_by["complete"], made_by["frames"]) == (True, len(rows))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--camera", "97"], "camera 97"),
        (["--camera", "97", "--duration", "nan"], "above 0"),
    ],
)
def test_a_refusal_is_one_line_and_spares_the_output(tmp_path, arguments, words):
    (tmp_path / "a.csv").write_text("earlier")
    assert_refused(run_cli("live", *arguments, "--out", tmp_path / "a.csv"), words)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


@pytest.fixture
def terminal(tmp_path):
    """Starts a command in a real 80 x 24 terminal, and returns a function that reads its screen."""
    require(shutil.which("tmux"), "tmux")
    tmux = ["tmux", "-u", "-f", "/dev/null", "-S", "socket"]

    def start(*arguments):
        command = "env -u CI LC_ALL=C.UTF-8 " + shlex.join([*CLI, *map(str, arguments)])
        new = ["new-session", "-d", "-x", "80", "-y", "24", command]
        subprocess.run([*tmux, *new], cwd=tmp_path, check=True)
        return screen

    def screen(key=None):
        if key:
            subprocess.run([*tmux, "send-keys", key], cwd=tmp_path, check=True)
        read = [*tmux, "capture-pane", "-p"]
        return subprocess.run(read, cwd=tmp_path, encoding="utf-8", capture_output=True).stdout

    yield start
    subprocess.run([*tmux, "kill-server"], cwd=tmp_path, capture_output=True)


def test_a_terminal_shows_bars_for_every_au(terminal, long_clip):
    screen = terminal("live", "--source", long_clip)
    view = (
        r"^online .*\d fps  latency \d+ ms  dropped \d+.*AU01 Inner.*"
        r"AU12 Lip corner puller +\d\.\d █{8}[^\n]*[▁▂][^\n]*[▄-█].*AU45 Blink.*q quit"
    )
    wait_until(lambda: re.search(view, screen(), re.S), "a smile's bar and history")


def test_keys_change_the_source_take_the_neutral_face_mark_and_quit(terminal, tmp_path):
    times_ms = range(0, 120_000, 250)
    for name in ("a-smile", "b-neutral"):
        write_video(
            tmp_path / f"{name}.mp4", [portrait(name)] * 480, times_ms=times_ms, preset="ultrafast"
        )
    screen = terminal(
        "live", "--source", "a-smile.mp4", "--source", "b-neutral.mp4", "--out", "a.csv"
    )
    for key, words in [
        (None, "online a-smile.mp4.*AU45.*2 of 2 online"),
        ("n", r"No neutral face: AU\d\d .* reads"),
        ("Tab", "online b-neutral.mp4.*AU45"),
        ("n", "face 0, from neutral.*Took face 0 as neutral"),
        ("m", "Kept mark 1"),
    ]:
        screen(key)
        wait_until(lambda words=words: re.search(words, screen(), re.S), words)
    screen("q")
    wait_until(lambda: json.loads((tmp_path / "a.csv.json").read_text())["complete"], "the end")
    made_by = json.loads((tmp_path / "a.csv.json").read_text())
    assert [event["kind"] for event in made_by["events"]] == ["neutral", "mark"]
    assert [source["calibrated_ids"] for source in made_by["sources"]] == [[], [0]]
    assert made_by["baseline"] == "live"


def test_a_terminal_shows_the_progress_of_a_file(terminal, long_clip):
    screen = terminal("process", long_clip, "--out", "a.csv")
    wait_until(lambda: re.search(r"long\.mp4 .*━.* \d+/3000", screen()), "the progress bar")
