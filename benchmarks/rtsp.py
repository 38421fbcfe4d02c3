"""A real RTSP server on loopback, and cameras that publish to it. The tests use them too.

python -m benchmarks.rtsp VIDEO URL...    publishes the video to each URL, looped, until killed
"""

import itertools
import json
import signal
import socket
import subprocess
import sys
import time
from fractions import Fraction
from pathlib import Path
from typing import Self

import av

PASSWORD = "s3cret"


class Server:
    """mediamtx, which must be on the PATH. It wants the user `admin`."""

    def __init__(self, folder: Path, **settings: object) -> None:
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port: int = free.getsockname()[1]
        user = {"user": "admin", "pass": PASSWORD}
        user_rights = {"permissions": [{"action": "publish"}, {"action": "read"}]}
        self._config = folder / "mediamtx.yml"
        config = {
            "rtspAddress": f"127.0.0.1:{self.port}",
            "rtspTransports": ["tcp"],
            **dict.fromkeys(("rtmp", "hls", "webrtc", "srt"), False),
            "authInternalUsers": [user | user_rights],
            "paths": {"all_others": None},
        }
        self._config.write_text(json.dumps(config | settings))
        self._publishers: list[subprocess.Popen[bytes]] = []

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.kill()

    def url(self, name: str, password: str = PASSWORD) -> str:
        return f"rtsp://admin:{password}@127.0.0.1:{self.port}/{name}"

    def start(self) -> None:
        self._process = subprocess.Popen(["mediamtx", self._config], stdout=subprocess.DEVNULL)
        while self._process.poll() is None:
            with socket.socket() as probe:
                if not probe.connect_ex(("127.0.0.1", self.port)):
                    return
            time.sleep(0.02)
        raise RuntimeError("mediamtx did not start")

    def publish(self, video: Path, *names: str) -> subprocess.Popen[bytes]:
        """Returns once the video is flowing."""
        command = [sys.executable, __file__, str(video), *map(self.url, names)]
        publisher = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        self._publishers.append(publisher)
        with publisher.stdout as said:  # type: ignore[union-attr]
            if not said.readline():
                raise RuntimeError("the publisher did not start")
        return publisher

    def freeze(self) -> None:
        self._process.send_signal(signal.SIGSTOP)

    def thaw(self) -> None:
        self._process.send_signal(signal.SIGCONT)

    def kill(self) -> None:
        for process in (self._process, *self._publishers):
            process.kill()
            process.wait()


def _publish(video: Path, urls: list[str]) -> None:
    """`video` has 30 frames a second and no B-frames. Each URL is at another place in it."""
    with av.open(video, "r") as source:
        stream = source.streams.video[0]
        packets = [(bytes(p), p.is_keyframe) for p in source.demux(stream) if p.size]
        keyframes = [index for index, (_, key) in enumerate(packets) if key]
        outputs = [av.open(url, "w", "rtsp", options={"rtsp_transport": "tcp"}) for url in urls]
        tracks = [output.add_stream_from_template(stream) for output in outputs]
    for output in outputs:
        output.start_encoding()
    print("publishing", flush=True)
    start = time.monotonic()
    for count in itertools.count():
        for number, (output, track) in enumerate(zip(outputs, tracks, strict=True)):
            # Cameras do not keep step with one another.
            time.sleep(max(start + (count + number / len(urls)) / 30 - time.monotonic(), 0))
            first = keyframes[number * len(keyframes) // len(urls)]
            content, key = packets[(first + count) % len(packets)]
            packet = av.Packet(content)
            packet.stream, packet.is_keyframe, packet.time_base = track, key, Fraction(1, 30)
            packet.pts = packet.dts = count
            output.mux(packet)


if __name__ == "__main__":
    _publish(Path(sys.argv[1]), sys.argv[2:])
