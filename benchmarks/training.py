"""The time and memory of `train` and `evaluate`, on the sample and on 132,000 frames.

python -m benchmarks.training WORK
"""

import shutil
import subprocess
import sys
from pathlib import Path

from .timing import measure

_ROOT = Path(__file__).parents[1]
_SAMPLE = _ROOT / "train" / "sample"
_COPIES = 11


def _large_set(folder: Path) -> Path:
    """Copies of the sample, each as other subjects, with a label for every frame."""
    header, *rows = (_SAMPLE / "truth.csv").read_text().splitlines(keepends=True)
    folder.mkdir(parents=True)
    with (folder / "labels.csv").open("w") as table:
        table.write(header)
        for copy in range(_COPIES):
            for video in _SAMPLE.glob("*.mp4"):
                shutil.copy(video, folder / f"{copy}-{video.name}")
            table.writelines(f"{copy}-{row.replace(',', f',{copy}-', 1)}" for row in rows)
    return folder


def main(work: Path) -> None:
    """`work` must be new, so that nothing is cached."""
    large, cache = _large_set(work / "large"), work / "crops"
    train, on_large = ["train", "--au", "12"], ["--data", str(large)]
    commands = {
        "`train --au 12`, the sample": train,
        "`evaluate`, the sample, 8 AUs": ["evaluate"],
        "`train --au 12`, 132,000 frames": [*train, *on_large],
        "`train --au 12 --from-scratch --steps 10`, the same": [
            *train,
            *on_large,
            "--from-scratch",
            "--steps",
            "10",
        ],
        "`evaluate`, the same, 8 AUs": ["evaluate", *on_large],
    }
    print("| Command | Seconds | MB |\n|---|---|---|")
    for number, (name, arguments) in enumerate(commands.items()):
        places: list[str | Path] = ["--cache", cache, "--out", work / f"out-{number}"]
        seconds, megabytes = measure([sys.executable, _ROOT / "cli.py", *arguments, *places])
        print(f"| {name} | {seconds:.0f} | {megabytes:.0f} |", flush=True)
    subprocess.run([sys.executable, "-m", "benchmarks.training_loop", large, cache], check=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
