"""JSON Lines, OSC and LSL, read back as other programs would."""

import json
import os
import re
import shlex
import socket
import subprocess
import sys
import threading
from dataclasses import replace

import pytest
from media import portrait, scene, smile_clip, write_video
from pythonosc.osc_bundle import OscBundle
from support import CLI, ROOT, assert_refused, loopback_only, read_rows, run_cli

from facsline.realtime.live import pipe
from facsline.realtime.live.address import Address
from facsline.realtime.live.osc import Osc


@pytest.fixture(scope="module")
def slow_clip(tmp_path_factory):
    """No frame of it is dropped on a busy machine. The last two have no face."""
    pictures = smile_clip(9) + [scene(size=(320, 240))] * 2
    path = tmp_path_factory.mktemp("slow") / "slow.mp4"
    return write_video(path, pictures, times_ms=range(0, 2200, 200))


def test_jsonl_on_stdout_is_clean_and_equals_the_csv(slow_clip, tmp_path):
    done = run_cli("live", "--source", slow_clip, "--jsonl", "-", "--out", tmp_path / "a.csv")
    records, rows = [*map(json.loads, done.stdout.splitlines())], read_rows(tmp_path / "a.csv")
    assert len(records) == len(rows) == 11
    for record, row in zip(records, rows, strict=True):
        assert list(record) == list(row)
        assert record == {k: type(record[k])(cell) if cell else None for k, cell in row.items()}
    assert (records[-1]["status"], records[-1]["AU12"]) == ("no_face", None)
    assert "11 frames" in done.stderr


def test_a_jsonl_file_is_a_recording(slow_clip, tmp_path):
    (tmp_path / "a.jsonl").write_text("earlier")
    run_cli("live", "--source", slow_clip, "--jsonl", tmp_path / "a.jsonl")
    assert len((tmp_path / "a.jsonl").read_text().splitlines()) == 11
    assert (tmp_path / "a.1.jsonl").read_text() == "earlier"
    assert json.loads((tmp_path / "a.jsonl.json").read_text())["complete"]


@pytest.mark.parametrize("recording", [[], ["--out", "a.csv", "--duration", "1"]])
def test_a_reader_that_leaves_ends_the_run_unless_it_records(long_clip, tmp_path, recording):
    command = shlex.join([*CLI, "live", "--source", str(long_clip), "--jsonl", "-", *recording])
    shell = ["bash", "-o", "pipefail", "-c", f"{command} | head -n 1"]
    done = subprocess.run(shell, capture_output=True, text=True, cwd=tmp_path, timeout=60)
    assert (done.returncode, json.loads(done.stdout)["status"]) == (0, "ok")
    assert "Traceback" not in done.stderr
    if recording:
        assert float(read_rows(tmp_path / "a.csv")[-1]["time_s"]) > 0.8


def test_a_reader_that_never_comes_costs_the_recording_nothing_and_is_named(slow_clip, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    done = run_cli("live", "--source", slow_clip, "--jsonl", "pipe", "--out", "a.csv", cwd=tmp_path)
    assert_refused(done, "11 rows did not reach")
    assert len(read_rows(tmp_path / "a.csv")) == 11


def test_a_slow_reader_loses_the_oldest_rows_and_they_are_counted(read, analyzer, monkeypatch):
    monkeypatch.setattr(pipe, "_MAX_WAITING", 5)
    (result,), (reader, writer) = read(portrait("a-smile")), os.pipe()
    ready, told = threading.Event(), []
    with pipe.Pipe(lambda: ready.wait() and writer, analyzer.aus, told.append, None) as output:
        for frame in range(12):
            output(replace(result, frame=frame))
        ready.set()
    os.close(writer)
    with os.fdopen(reader) as lines:
        assert [json.loads(line)["frame"] for line in lines] == [7, 8, 9, 10, 11]
    assert (output.lost, len(told)) == (7, 1)


def test_a_face_keeps_its_osc_seat_and_a_new_one_takes_a_free_one(read, analyzer):
    (result,) = read(portrait("a-smile"))
    with socket.socket(type=socket.SOCK_DGRAM) as reader:
        reader.bind(("127.0.0.1", 0))
        output = Osc(
            Address.of(str(reader.getsockname()[1]), ""), [result.source], analyzer.aus, None
        )
        seen = []
        for ids, seats in [([4, 5], 2), ([5], 2), ([5, 9], 2), ([], 2)]:
            output(replace(result, faces=[replace(result.faces[0], face_id=n) for n in ids]))
            bundles = [OscBundle(reader.recv(4096)) for _ in range(seats)]
            values = {m.address: m.params[0] for bundle in bundles for m in bundle}
            seen.append([values.get(f"/facsline/0/{seat}/face_id") for seat in range(seats)])
        output.close()
    assert seen == [[4, 5], [None, 5], [9, 5], [None, None]]
    assert values["/facsline/0/1/status"] == "no_face"
    assert not any("AU" in address for address in values)


def example(name):
    """A program from the manual, as it is printed there."""
    text = (ROOT / "docs" / "live.md").read_text()
    return re.search(rf"```python\n(# {name}\n.*?)```", text, re.S)[1]


def test_the_manuals_readers_get_the_recorded_values_with_only_loopback(long_clip, tmp_path):
    readers = ("jsonl", "osc", "lsl", "websocket")
    for name in readers:
        (tmp_path / f"read_{name}.py").write_text(example(f"read_{name}.py"))
    (tmp_path / "clock.py").write_text(
        "import pylsl, time\n"
        "inlet = pylsl.StreamInlet(pylsl.resolve_byprop('name', 'facsline')[0])\n"
        "sample, stamp = inlet.pull_sample()\n"
        "print(sample[0], stamp + time.time() - pylsl.local_clock())"
    )
    python = f"{shlex.quote(sys.executable)} -u"
    live = shlex.join([*CLI, "live", "--source", str(long_clip)])
    options = "--out a.csv --jsonl - --osc 9000 --lsl --web --duration 6"
    script = f"""
        {python} read_osc.py > osc & {python} read_lsl.py > lsl & {python} clock.py > clock &
        (until test -e a.csv; do sleep 0.1; done; exec {python} read_websocket.py > websocket) &
        {live} {options} | {python} read_jsonl.py > jsonl
    """
    done = loopback_only(script, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    rows = read_rows(tmp_path / "a.csv")
    recorded = " ".join(f"{float(row['AU12']):.3f}" for row in rows)
    for name in readers:
        levels = [
            f"{float(line.split()[-1]):.3f}" for line in (tmp_path / name).read_text().splitlines()
        ]
        assert len(levels) > 20, name
        assert " ".join(levels) in recorded, name
    frame, captured_s = map(float, (tmp_path / "clock").read_text().split())
    (row,) = (row for row in rows if int(row["frame"]) == frame)
    assert captured_s == pytest.approx(float(row["unix_time_s"]), abs=0.03)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--osc", "nine"], "PORT or HOST:PORT"),
        (["--osc", "70000"], "PORT or HOST:PORT"),
        (["--osc", "0"], "from 1 to 65535"),
        (["--jsonl", "a.csv"], "ends in .jsonl"),
        (["--source", "a.mp4"] * 64, "64 sources at most"),
    ],
)
def test_a_wrong_output_is_refused(facsline, slow_clip, arguments, words):
    assert_refused(facsline("live", "--source", slow_clip, *arguments), words)
