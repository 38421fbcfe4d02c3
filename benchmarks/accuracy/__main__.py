"""Prints the model card's tables, from `process` with default settings, beside MediaPipe.

python -m benchmarks.accuracy DATA MEDIAPIPE_PYTHON WORK [RECIPE_WORK]
"""

import sys
import warnings
from pathlib import Path

from .changes import print_calibration, print_rises, print_steadiness
from .inputs import write_inputs
from .labels import agreed, clip_pairs, fairface_passes, head_pairs, london_pairs
from .photos import print_groups, print_london, print_photos
from .readings import run_peer, run_process
from .second_input import fit_second_input


def main(data: Path, mediapipe_python: str, work: Path, recipe_work: Path | None = None) -> None:
    warnings.filterwarnings("ignore", "All-NaN slice")
    if not (work / "still").exists():
        write_inputs(data, work)
    peer, ours = run_peer(data, mediapipe_python, work), run_process(data, work)
    names, first, second = fairface_passes()
    labels, clips, london = agreed(first, second), clip_pairs(), london_pairs()
    print_photos(names, labels, ours, peer)
    print_groups(data, names, labels, ours)
    sets = {"Clips": clips, "London": london, "Rendered heads": head_pairs(work)}
    print_rises(sets, ours, peer)
    print_calibration(sets, ours, fit_second_input(data, recipe_work) if recipe_work else None)
    print_london(london, ours, peer)
    print_steadiness(clips, ours)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], *map(Path, sys.argv[3:5]))
