"""Measures `live` on real RTSP streams. The server and the cameras share its cores. Linux only."""

import argparse
import itertools
import json
import os
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from .inputs import Input
from .rtsp import Server

_CLI = [sys.executable, str(Path(__file__).parents[1] / "cli.py")]
CASES = {
    "720p": (1, Input("expressions.mp4", 720, 472, codec="camera")),
    "8x360p": (8, Input("expressions.mp4", 360, 472, codec="camera")),
    "12x360p": (12, Input("expressions.mp4", 360, 472, codec="camera")),
    "overload": (6, Input("expressions.mp4", 720, 472, faces=6, codec="camera")),
}
_SOAK = Input("webcam-1.mp4", 360, 600, codec="camera")


@contextmanager
def _live(urls: list[str], *options: str) -> Iterator[subprocess.Popen[bytes]]:
    sources = [word for url in urls for word in ("--source", url)]
    command = [*_CLI, "live", *sources, "--jsonl", "-", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        yield process
        process.terminate()


def _children_cpu_s() -> float:
    return os.times().children_user + os.times().children_system


def streams(name: str, video: Path, count: int, seconds: float, work: Path) -> str:
    """Latency runs from the decoded frame to its row's arrival in this process."""
    with Server(work) as server:
        names = [f"cam{number}" for number in range(count)]
        server.publish(video, *names)
        before_s = _children_cpu_s()
        with _live([*map(server.url, names)], "--duration", str(seconds)) as process:
            lines = [(time.time(), line) for line in process.stdout or []]
        cpu_s = _children_cpu_s() - before_s
    frames, last = {}, {}
    for arrived_s, row in ((arrived_s, json.loads(line)) for arrived_s, line in lines):
        frames[row["source"], row["frame"]] = 1000 * (arrived_s - row["unix_time_s"])
        last[row["source"]] = row["time_s"]
    lost = 1 - len(frames) / sum(round(30 * time_s) + 1 for time_s in last.values())
    latency_ms = np.array([*frames.values()])
    first, _, final = (np.median(third) for third in np.array_split(latency_ms, 3))
    return (
        f"| {name} | {len(last)} | {lost:.2%} | {np.median(latency_ms):.1f} "
        f"| {np.quantile(latency_ms, 0.99):.1f} | {first:.1f}, {final:.1f} "
        f"| {1000 * cpu_s / len(frames):.1f} |"
    )


def soak(video: Path, minutes: float, work: Path) -> None:
    """Two streams, a recording and the dashboard, with an outage of each kind in turn."""
    print("| Minute | Rows | MB | Threads | Descriptors |\n|---|---|---|---|---|")
    with Server(work) as server:
        publisher = server.publish(video, "a", "b")
        options = ("--out", str(work / "soak.csv"), "--web-address", "0")
        with _live([server.url("a"), server.url("b")], *options) as process:
            counter = itertools.count()
            reader = threading.Thread(
                target=lambda: deque(zip(process.stdout or [], counter, strict=False), 0)
            )
            reader.start()
            start = time.monotonic()
            for kind in itertools.cycle(("publisher", "server", "freeze")):
                time.sleep(24)
                status = Path(f"/proc/{process.pid}/status").read_text()
                fields = dict(line.split(":", 1) for line in status.splitlines())
                files = len([*Path(f"/proc/{process.pid}/fd").iterdir()])
                minute, mb = (time.monotonic() - start) / 60, int(fields["VmRSS"].split()[0]) / 977
                threads = int(fields["Threads"])
                print(
                    f"| {minute:.1f} | {next(counter)} | {mb:.0f} | {threads} | {files} |",
                    flush=True,
                )
                if minute >= minutes:
                    break
                {"publisher": publisher.kill, "server": server.kill}.get(kind, server.freeze)()
                time.sleep(6)
                {"server": server.start, "freeze": server.thaw}.get(kind, lambda: None)()
                if kind != "freeze":
                    publisher = server.publish(video, "a", "b")
            process.terminate()
            reader.join()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds clips/")
    parser.add_argument("work", type=Path, help="a folder for the inputs, which are made once")
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--seconds", type=float, default=40)
    parser.add_argument("--soak", type=float, metavar="MINUTES", help="run the soak instead")
    given = parser.parse_args()
    if given.soak:
        soak(_SOAK.made(given.data, given.work), given.soak, given.work)
        return
    print("| Case | Streams | Lost | Median ms | 99% ms | First and last third, ms | CPU ms |")
    print("|---" * 7 + "|")
    for name in given.cases:
        count, shape = CASES[name]
        video = shape.made(given.data, given.work)
        print(streams(name, video, count, given.seconds, given.work), flush=True)


if __name__ == "__main__":
    main()
