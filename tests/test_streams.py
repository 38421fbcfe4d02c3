"""URLs and cameras. Every server here is the test's own, on loopback."""

import base64
import socket
import sys
import threading
import time
import traceback
from hashlib import md5
from http.client import parse_headers
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import StreamRequestHandler, TCPServer
from types import SimpleNamespace

import av
import cv2
import pytest
from media import portrait, smile_clip, write_video
from support import assert_refused, curve, read_rows, run_cli

from facsline.facs import InputError
from facsline.realtime.sources import as_source

LOGIN = "admin:s3cret"


@pytest.fixture
def server(tmp_path):
    """An HTTP camera that wants a password, beside a recording, a playlist and a redirect."""
    asked = []
    recording = write_video(tmp_path / "a.mp4", smile_clip(), muxer={"movflags": "faststart"})

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            allowed = (
                self.headers["Authorization"]
                == f"Basic {base64.b64encode(LOGIN.encode()).decode()}"
            )
            if self.path == "/a.mp4":
                self.answer(200, recording.read_bytes())
            elif self.path == "/list.m3u8":
                self.answer(200, playlist.encode())
            elif self.path == "/moved":
                self.answer(302, Location=f"http://{address}/a.mp4")
            elif allowed:
                self.film()
            else:
                self.answer(401, **{"WWW-Authenticate": 'Basic realm="camera"'})

        def answer(self, code, body=b"", **headers):
            self.send_response(code)
            for name, value in {"Content-Length": len(body), **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        def film(self):
            jpeg = cv2.imencode(".jpg", portrait("a-smile")[..., ::-1])[1].tobytes()
            self.send_response(200)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=next")
            self.end_headers()
            for _ in range(12):
                head = f"--next\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
                self.wfile.write(head.encode() + jpeg + b"\r\n")
                time.sleep(0.15)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        address = f"127.0.0.1:{http.server_port}"
        playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nhttp://{address}/a.mp4\n#EXT-X-ENDLIST\n"
        threading.Thread(target=http.serve_forever, args=(0.02,), daemon=True).start()
        yield SimpleNamespace(address=address, asked=asked, playlist=playlist)
        http.shutdown()


def test_a_network_camera_is_read_in_real_time_and_its_password_kept(tmp_path, server):
    url = f"http://{LOGIN}@{server.address}/video?pwd=s3cret"
    done = run_cli("live", "--source", url, "--out", tmp_path / "a.csv", "--duration", 1.5)
    rows = read_rows(tmp_path / "a.csv")
    assert {row["source"] for row in rows} == {f"http://{server.address}/video"}
    assert all(float(row["AU12"]) > 1.5 for row in rows)
    # The stream carries no times, and FFmpeg would assume 25 frames a second.
    assert float(rows[-1]["time_s"]) > 1
    written = [(tmp_path / name).read_text() for name in ("a.csv", "a.csv.json")]
    assert "s3cret" not in "".join([done.stdout, done.stderr, *written])


def test_a_recording_at_a_url_drops_no_frame(read, server):
    assert len(curve(read(f"http://{server.address}/a.mp4"), "AU12")) == 30


@pytest.mark.parametrize("path", ["/list.m3u8", "/moved"])
def test_a_url_leads_to_no_other_address(read, server, path):
    with pytest.raises(InputError):
        read(f"http://{server.address}{path}")
    assert set(server.asked) == {path}


def test_a_playlist_file_leads_to_no_address(tmp_path, read, server):
    (tmp_path / "list.m3u8").write_text(server.playlist)
    with pytest.raises(InputError):
        read(tmp_path / "list.m3u8")
    assert server.asked == []


@pytest.mark.parametrize("challenge", [None, 'Basic realm="a"', 'Digest realm="a", nonce="b"'])
@pytest.mark.parametrize("method", ["OPTIONS", "DESCRIBE"])
def test_an_rtsp_redirect_is_not_followed_even_after_the_login(read, server, method, challenge):
    def proof(verb, url):
        if challenge.startswith("Basic"):
            return base64.b64encode(LOGIN.encode()).decode()
        first, second = (md5(s.encode()).hexdigest() for s in ("admin:a:s3cret", f"{verb}:{url}"))
        return md5(f"{first}:b:{second}".encode()).hexdigest()

    class Handler(StreamRequestHandler):
        def handle(self):
            for line in self.rfile:
                (verb, url, _), headers = line.decode().split(), parse_headers(self.rfile)
                status = f"302 Moved\r\nLocation: rtsp://{server.address}/"
                if challenge and proof(verb, url) not in headers.get("Authorization", ""):
                    status = f"401 Unauthorized\r\nWWW-Authenticate: {challenge}"
                elif verb != method:
                    status = "200 OK"
                self.wfile.write(f"RTSP/1.0 {status}\r\nCSeq: {headers['CSeq']}\r\n\r\n".encode())

    with TCPServer(("127.0.0.1", 0), Handler) as camera:
        threading.Thread(target=camera.serve_forever, args=(0.02,), daemon=True).start()
        try:
            with pytest.raises(InputError, match="redirects to another address"):
                read(f"rtsp://{LOGIN}@127.0.0.1:{camera.server_address[1]}/a")
        finally:
            camera.shutdown()


@pytest.fixture
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


@pytest.mark.parametrize("login", [LOGIN, "admin:s3cret@s3cret"])
def test_an_error_and_its_causes_hold_no_password(read, closed_port, login):
    with pytest.raises(InputError, match="refused") as raised:
        read(f"rtsp://{login}@{closed_port}/user=admin_password=s3cret")
    assert raised.value.__context__ is None
    assert "s3cret" not in "".join(traceback.format_exception_only(raised.value))


@pytest.mark.parametrize(
    "url",
    [
        "rtsp://a:s3/cret@b/c",
        "rtsp://a:s3#cret@b",
        "rtsp://a:s3cret",
        "ftp://a:s3cret@b/c",
        "a:s3cret@b/c",
        "rtsp//a:s3cret@b",
    ],
)
def test_a_malformed_url_is_refused_unopened_and_unquoted(url):
    with pytest.raises(InputError) as raised:
        as_source(url)
    assert "cret" not in str(raised.value)


@pytest.mark.parametrize(
    "arguments", [["live"], ["live", "--camera"], ["process", "--out", "a.csv"], []]
)
def test_a_misplaced_url_is_not_quoted(tmp_path, closed_port, arguments):
    done = run_cli(*arguments, f"rtsp://{LOGIN}@{closed_port}/a", cwd=tmp_path)
    assert_refused(done)
    assert "s3cret" not in done.stderr


@pytest.mark.parametrize(
    ("platform", "driver", "device"),
    [
        ("linux", "v4l2", "/dev/video1"),
        ("darwin", "avfoundation", "1:none"),
        ("win32", "dshow", "video=B"),
    ],
)
def test_each_system_opens_its_camera_in_a_mode_that_it_has(
    read, clip, monkeypatch, platform, driver, device
):
    opened, real_open = [], av.open

    def open_device(name, mode, format, options):
        if "video_size" in options:
            raise av.error.OSError(5, "Input/output error")
        opened.append((format, name))
        return real_open(clip, "r")

    kinds = {"A": "video", "Microphone": "audio", "B": "video"}
    devices = [SimpleNamespace(name=name, media_types=[kind]) for name, kind in kinds.items()]
    monkeypatch.setattr(av, "open", open_device)
    monkeypatch.setattr(av, "enumerate_input_devices", lambda driver: devices)
    monkeypatch.setattr(sys, "platform", platform)
    results = read(1)
    assert opened == [(driver, device)]
    assert (results[-1].frame, results[-1].source) == (29, "camera 1")
