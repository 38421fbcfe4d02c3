"""Times whole processes, start-up included, beside the MediaPipe peer. Linux only."""

import argparse
import statistics
import sys
from pathlib import Path

from .inputs import Input
from .timing import measure

CASES = {
    "720p": Input("expressions.mp4", 720, 1888),
    "360p": Input("expressions.mp4", 360, 1888),
    "1080p": Input("expressions.mp4", 1080, 1888),
    "4K": Input("expressions.mp4", 2160, 236),
    "720p-webcam": Input("webcam-1.mp4", 720, 1337),
    "720p-3s": Input("expressions.mp4", 720, 72),
    "720p-no-face": Input("expressions.mp4", 720, 944, faces=0),
    "720p-6-faces": Input("expressions.mp4", 720, 944, faces=6),
    **{f"720p-{c}": Input("webcam-2.mp4", 720, 765, codec=c) for c in ("hevc", "vp9", "mjpeg")},
}
_API = "import sys; from facsline.realtime import analyze; all(analyze(sys.argv[1]))"
_DECODE = (
    "import av, sys; c = av.open(sys.argv[1]);"
    "c.streams.video[0].codec_context.thread_type = 'AUTO'; all(c.decode(video=0))"
)


def _row(name: str, data: Path, peer: Path, work: Path, runs: int) -> str:
    case, python = CASES[name], sys.executable
    video = case.made(data, work)
    here, model = Path(__file__).parent, data / "models" / "face_landmarker.task"
    commands: list[list[str | Path]] = [
        [python, here.parent / "cli.py", "process", video, "--out", work / f"{name}.csv"],
        [python, "-c", _API, video],
        [peer, here / "peer.py", model, video, str(max(case.faces, 1))],
        [python, "-c", _DECODE, video],
    ]
    # The programs take turns, so that a slow minute of the machine slows them all.
    measured = list(zip(*([measure(c) for c in commands] for _ in range(runs)), strict=True))
    cli, api, theirs, decode = (case.frames / statistics.median(s for s, _ in m) for m in measured)
    our_mb, _, their_mb, _ = (max(mb for _, mb in m) for m in measured)
    return (
        f"| {name} | {case.frames} | {cli:.0f} | {api:.0f} | {theirs:.0f} | {cli / theirs:.1f} "
        f"| {decode:.0f} | {our_mb:.0f} | {their_mb:.0f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds clips/ and models/")
    parser.add_argument("peer", type=Path, help="the Python of MediaPipe's environment")
    parser.add_argument("work", type=Path, help="a folder for the inputs, which are made once")
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--runs", type=int, default=3)
    given = parser.parse_args()
    print("| Input | Frames | `process` | `analyze()` | Peer | Ratio | Decoding | MB | Peer's MB |")
    print("|---" * 9 + "|")
    for name in given.cases:
        print(_row(name, given.data, given.peer, given.work, given.runs), flush=True)


if __name__ == "__main__":
    main()
