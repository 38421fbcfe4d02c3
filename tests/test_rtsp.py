"""`live` against a real RTSP server on loopback."""

import json
import os
import re
import shutil
import time
from itertools import islice

import numpy as np
import pytest
from live_support import live
from media import packet_spans, scene, write_video
from support import assert_refused, read_rows, require, run_cli

from benchmarks.rtsp import PASSWORD, Server
from facsline.realtime import analyze

CODECS = {
    "h264": {"codec": "libx264", "g": 15, "bf": 0},
    "hevc": {"codec": "libx265", "x265-params": "keyint=15:bframes=0:log-level=none:pools=none"},
}


@pytest.fixture(scope="module")
def films(tmp_path_factory):
    """A second of a smile, by codec and width."""
    folder = tmp_path_factory.mktemp("films")
    return {
        (codec, width): write_video(
            folder / f"{codec}-{width}.mp4",
            [scene(("a-smile", width / 2 + i / 9, 120, 100), size=(width, 240)) for i in range(30)],
            **options,
        )
        for codec, options in CODECS.items()
        for width in (320, 640)
    }


@pytest.fixture
def server(tmp_path_factory):
    require(shutil.which("mediamtx"), "mediamtx")
    with Server(tmp_path_factory.mktemp("server")) as server:
        yield server


@pytest.mark.parametrize("codec", CODECS)
def test_readings_resume_after_each_kind_of_outage(server, films, tmp_path, codec):
    def resumes(running):
        back_s = time.time()
        row = running.next_row(back_s, status="ok")
        assert row["unix_time_s"] - back_s < 3
        running.next_row(row["unix_time_s"] + 0.3)
        return row

    environment = os.environ | {"FACSLINE_SOURCE": server.url("cam")}
    with live("--out", tmp_path / "a.csv", env=environment) as running:
        assert "404" in running.line_with("Trying again")
        publisher = server.publish(films[codec, 320], "cam")
        resumes(running)

        publisher.kill()
        time.sleep(1)
        server.publish(films[codec, 640], "cam")
        assert resumes(running)["box_x"] > 240

        server.kill()
        running.line_with("refused")
        time.sleep(1)
        server.start()
        server.publish(films[codec, 320], "cam")
        assert resumes(running)["box_x"] < 160

        server.freeze()
        time.sleep(5)
        server.thaw()
        resumes(running)
        assert running.end() == 0

    rows = read_rows(tmp_path / "a.csv")
    assert [int(row["frame"]) for row in rows] == [row["frame"] for row in running.rows]
    assert all(row["status"] == "ok" and float(row["AU12"]) > 1.5 for row in rows)
    frames, times_s, clock_s = (
        np.array([float(row[name]) for row in rows]) for name in ("frame", "time_s", "unix_time_s")
    )
    assert np.diff(frames).min() == 1
    outages = np.diff(clock_s) > 0.9
    assert outages.sum() == 3
    assert np.diff(times_s)[outages] == pytest.approx(np.diff(clock_s)[outages], abs=0.2)
    assert rows[-1]["face_id"] != rows[0]["face_id"]
    sidecar = (tmp_path / "a.csv.json").read_text()
    assert json.loads(sidecar)["sources"][0]["outages"] == 3
    assert PASSWORD not in f"{running.said}{running.rows}{rows}{sidecar}"


def test_a_dead_camera_and_a_refused_one_stall_no_other(server, films, tmp_path):
    server.publish(films["h264", 320], "a", "b")
    urls = [f"{server.url('a')}?channel=1", f"{server.url('a')}?channel=2", server.url("dead")]
    urls.append(server.url("b", "wrong-s3cret"))
    sources = [word for url in urls for word in ("--source", url)]
    with live(*sources, "--out", tmp_path / "a.csv") as running:
        assert "The other sources go on" in running.line_with("refused the login")
        name = f"rtsp://127.0.0.1:{server.port}/a"
        for source in (name, f"{name} #2"):
            running.next_row(source=source, status="ok")
        assert running.end() == 1
    errors = [line for line in running.said if line.startswith("Error")]
    assert ["404" in errors[0], "password" in errors[1]] == [True, True]
    assert PASSWORD not in "".join(running.said)
    assert len(json.loads((tmp_path / "a.csv.json").read_text())["source"]) == 4


def test_a_refused_password_is_an_error_and_is_not_tried_forever(server, films):
    server.publish(films["h264", 320], "cam")
    done = run_cli("live", "--source", server.url("cam", "wrong-s3cret"))
    assert_refused(done, "refused the login", "password")
    assert PASSWORD not in done.stderr


def test_a_server_that_never_answers_ends_at_the_duration_or_on_ctrl_c(server):
    server.freeze()
    done = run_cli("live", "--source", server.url("cam"), "--duration", 1)
    assert done.returncode == 1
    assert re.search("Error: .*(sent no video|no answer)", done.stderr)
    with live("--source", server.url("cam"), "--web-address", 0) as running:
        running.line_with("dashboard")
        running.end()
    assert "Traceback" not in "".join(running.said)


def test_python_can_wait_for_a_camera_too(server, films):
    publisher = server.publish(films["h264", 320], "cam")
    results = analyze(server.url("cam"), reconnect=True)
    before = next(results)
    publisher.kill()
    time.sleep(0.3)
    server.publish(films["h264", 640], "cam")
    after = next(r for r in islice(results, 100) if r.faces and r.faces[0].box.x > 240)
    results.close()
    assert after.time_s > before.time_s + 0.3


def test_bad_packets_are_skipped_and_counted(server, tmp_path):
    pictures = [scene(("a-smile", 160 + i, 120, 100), size=(320, 240)) for i in range(30)]
    video = write_video(tmp_path / "a.mp4", pictures, **CODECS["h264"])
    content, (start, size) = bytearray(video.read_bytes()), packet_spans(video)[20]
    content[start + 8 : start + size] = b"\x55" * (size - 8)
    video.write_bytes(content)
    server.publish(video, "cam")
    out = tmp_path / "a.csv"
    done = run_cli("live", "--source", server.url("cam"), "--out", out, "--duration", 2.5)
    assert done.returncode == 0
    assert "bad packet" in done.stdout
    assert all(float(row["AU12"]) > 1.5 for row in read_rows(out))
    (source,) = json.loads((tmp_path / "a.csv.json").read_text())["sources"]
    assert source["bad_packets"] >= 1
    assert (source["outages"], source["dropped"] >= 10) == (0, True)
