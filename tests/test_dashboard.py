"""`live --web`, in real Chromium and from other programs."""

import http.client
import json
import os
from contextlib import closing
from urllib.parse import urlsplit

import pytest
from live_support import live
from media import scene, write_video
from playwright.sync_api import expect
from support import assert_refused, read_rows, run_cli
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from facsline.realtime.live.address import Address
from facsline.realtime.live.web_guard import Guard

NAME = "<img src=x onerror=document.title=1>.mp4"


@pytest.fixture(scope="module")
def resting(tmp_path_factory):
    """Two minutes of a face at rest, at ten frames a second."""
    path = tmp_path_factory.mktemp("resting") / NAME
    pictures = [scene(("b-neutral", 160, 120, 100), size=(320, 240))] * 1200
    return write_video(path, pictures, times_ms=range(0, 120_000, 100), preset="ultrafast")


def address_of(running):
    return running.line_with("dashboard").split()[-1]


def status_of(url, **headers):
    parts = urlsplit(url)
    with closing(http.client.HTTPConnection("127.0.0.1", parts.port)) as connection:
        connection.request("GET", f"{parts.path}?{parts.query}", headers=headers)
        return connection.getresponse().status


def test_the_page_shows_video_and_curves_and_its_buttons_reach_the_recording(
    page, resting, tmp_path
):
    with live("--source", resting, "--out", tmp_path / "a.csv", "--web-address", 0) as running:
        url = address_of(running)
        page.goto(url)
        expect(page.locator("#state")).to_have_text("online")
        expect(page.locator("#source")).to_contain_text(NAME)
        expect(page.locator("#curves")).to_contain_text("AU12 Lip corner puller")
        expect(page.locator("#curves .js-line").first).to_be_attached()
        box_pixels = """() => {
            const {data} = video.getContext("2d").getImageData(0, 0, video.width, video.height);
            return new Uint32Array(data.buffer).filter((pixel) => pixel === 0xfff0c94c).length;
        }"""
        assert page.evaluate(box_pixels) > 300

        page.fill("#label", "=stimulus <b>")
        page.click("#mark")
        expect(page.locator("#notice")).to_have_text("Kept mark 1. =stimulus <b>")
        page.click("#calibrate")
        expect(page.locator("#notice")).to_have_text("Took face 0 as neutral.", timeout=20_000)
        # They are on disk before the run ends.
        mark, neutral = json.loads((tmp_path / "a.csv.json").read_text())["events"]
        running.next_row()
        assert running.end() == 0
        expect(page.locator("#state")).to_have_text("not connected")
    assert page.title() == "facsline"
    assert all(asked.startswith(url) for asked in page.asked)
    assert (mark["kind"], mark["label"]) == ("mark", "=stimulus <b>")
    assert mark["frames"][0]["frame"] <= neutral["frame"]
    highest = max(neutral["rest"], key=neutral["rest"].get)
    levels = {int(row["frame"]): float(row[highest]) for row in read_rows(tmp_path / "a.csv")}
    assert levels[max(levels)] < levels[0] / 4


@pytest.fixture(scope="module")
def served(resting):
    with live("--source", resting, "--web-address", 0) as running:
        yield running, address_of(running)


def test_its_socket_gives_the_rows_of_jsonl_and_a_reader_may_stall(served):
    running, url = served
    readings = f"{url.replace('http', 'ws')}readings"
    with (
        connect(readings, proxy=None, max_queue=1, close_timeout=0),
        connect(readings, proxy=None) as reader,
    ):
        rows = [json.loads(reader.recv()) for _ in range(5)]
    running.next_row(rows[-1]["unix_time_s"])
    assert all(row in running.rows for row in rows)


def test_other_hosts_and_origins_are_refused(served):
    _, url = served
    assert url.startswith("http://127.0.0.1:")
    assert status_of(url) == status_of(url, Host="localhost:1") == 200
    assert status_of(url, Host="other.example") == 403
    assert status_of(url, Origin="http://other.example") == 403
    for path in ("readings", "view"):
        with pytest.raises(InvalidStatus, match="403"):
            connect(url.replace("http", "ws") + path, origin="http://127.0.0.1:1", proxy=None)


def test_a_token_guards_the_page_and_its_sockets(page, resting):
    environment = os.environ | {"FACSLINE_TOKEN": "a&b"}
    with live("--source", resting, "--web-address", 0, env=environment) as running:
        url = address_of(running)
        bare = url.partition("?")[0]
        for path in ("", "?token=a", "?token=%C3%A9", "readings", "view"):
            assert status_of(bare + path) == 403
        page.goto(url)
        expect(page.locator("#state")).to_have_text("online")


def test_any_other_address_gets_a_token_unasked():
    first, second = (Guard(Address.of("0.0.0.0:1", "")).url(1) for _ in range(2))
    assert len(first.partition("?token=")[2]) > 30
    assert first != second


def test_a_port_in_use_is_an_error(served, resting):
    port = urlsplit(served[1]).port
    assert_refused(run_cli("live", "--source", resting, "--web-address", port), "--web-address")
