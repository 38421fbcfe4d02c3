"""Times a folder of short clips, and long videos with their reports. Linux only."""

import argparse
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

from .inputs import Input
from .timing import measure

_CLI: list[str | Path] = [sys.executable, Path(__file__).parents[1] / "cli.py"]
_LONG, _SHORT = Input("expressions.mp4", 720, 1888), Input("expressions.mp4", 720, 72)
_CLIPS = 60
_LOOPED, _LOOPED_FPS = Input("webcam-1.mp4", 360, 600, codec="camera"), 25


def short_clips(data: Path, work: Path) -> None:
    (folder := work / "clips").mkdir(exist_ok=True)
    for number in range(_CLIPS):
        shutil.copy(_SHORT.made(data, work), folder / f"{number}.mp4")
    commands = [
        [*_CLI, "process", _LONG.made(data, work), "--out", work / "long.csv"],
        [*_CLI, "process", folder, "--out", work / "curves", "--force"],
    ]
    rounds = [[measure(command)[0] for command in commands] for _ in range(3)]
    long_s, folder_s = map(statistics.median, zip(*rounds, strict=True))
    one, many = _LONG.frames / long_s, _CLIPS * _SHORT.frames / folder_s
    print(f"One video {one:.0f} fps, {_CLIPS} clips {many:.0f} fps: {many / one:.0%}")
    print(f"Skipping them all takes {measure(commands[1][:-1])[0]:.1f} s")


def long_videos(data: Path, work: Path) -> None:
    print("| Minutes | fps | MB | `report`, s | MB | Page, MB | Opens, s | Zooms, s |")
    print("|---" * 8 + "|")
    for minutes in (10, 120):
        video, curves, page = (work / f"{minutes}-min.{end}" for end in ("mp4", "csv", "html"))
        frames = minutes * 60 * _LOOPED_FPS
        loops = ["-stream_loop", str(frames // _LOOPED.frames - 1)]
        source = ["-i", str(_LOOPED.made(data, work))]
        subprocess.run(
            ["ffmpeg", "-y", "-v", "error", *loops, *source, "-c", "copy", video], check=True
        )
        seconds, mb = measure([*_CLI, "process", video, "--out", curves])
        report_s, report_mb = measure([*_CLI, "report", curves, "--out", page])
        browser = subprocess.check_output(
            [sys.executable, "-m", __spec__.name, "--open", page], text=True
        )
        print(
            f"| {minutes} | {frames / seconds:.0f} | {mb:.0f} | {report_s:.1f} | {report_mb:.0f} "
            f"| {page.stat().st_size / 1e6:.1f} | {browser.strip()} |",
            flush=True,
        )


def open_in_chromium(path: Path) -> None:
    """In a process of its own, since the memory of this one would count as the next command's."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        start = time.monotonic()
        page.goto(path.absolute().as_uri())
        page.wait_for_selector("#curves .js-line", state="attached")
        opened = time.monotonic()
        page.locator("#gaps").scroll_into_view_if_needed()
        page.evaluate("draw([60, 90]).then(() => new Promise(requestAnimationFrame))")
        print(f"{opened - start:.1f} | {time.monotonic() - opened:.1f}")


def main() -> None:
    if sys.argv[1:2] == ["--open"]:
        open_in_chromium(Path(sys.argv[2]))
        return
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds clips/")
    parser.add_argument("work", type=Path, help="a folder for the inputs, which are made once")
    parser.add_argument("part", choices=["clips", "long"], help="long needs ffmpeg and chromium")
    given = parser.parse_args()
    (short_clips if given.part == "clips" else long_videos)(given.data, given.work)


if __name__ == "__main__":
    main()
