"""The model card's figures, through the pipeline with default settings, on faces never trained on.

python -m benchmarks.agreement DATA VAL_SCORES.npz
"""

import csv
import sys
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from facsline.facs import AU_NAMES
from facsline.realtime import Analyzer, FrameResult
from recipes.fairface import read_photos
from recipes.weak_labels import weak_labels

Readings = NDArray[np.float64]


def _readings(results: Iterable[FrameResult]) -> Readings:
    """(frames, AUs) of each frame's largest face; NaN where none was read."""
    largest = (max(r.faces, key=lambda face: face.box.w, default=None) for r in results)
    return np.array([[face.aus[au] if face else np.nan for au in AU_NAMES] for face in largest])


def _correlations(ours: Readings, theirs: Readings) -> list[str]:
    cells = []
    for a, b in zip(ours.T, theirs.T, strict=True):
        known = ~np.isnan(a + b)
        varies = a[known].std() > 0 and b[known].std() > 0
        cells.append(f"{np.corrcoef(a[known], b[known])[0, 1]:z.2f}" if varies else "-")
    return cells


def _against_labels(analyzer: Analyzer, data: Path, scores: Path) -> list[str]:
    scored = dict(np.load(scores))
    photos = dict(read_photos(data, "val"))
    ours = _readings(next(analyzer.analyze(photos[name])) for name in scored["names"])
    print(f"FairFace val: {np.isfinite(ours[:, 0]).sum()} of {len(ours)} photos read")
    return _correlations(ours, weak_labels(scored).astype(np.float64).clip(min=0))


def _against_openface(analyzer: Analyzer, data: Path, clip: str) -> list[str]:
    with (data / "reference" / f"{clip}.csv").open() as file:
        rows = list(csv.DictReader(file, skipinitialspace=True))
    theirs = np.array([[float(row[f"{au}_r"]) for au in AU_NAMES] for row in rows])
    theirs[[row["success"] != "1" for row in rows]] = np.nan
    return _correlations(_readings(analyzer.analyze(data / "clips" / f"{clip}.mp4")), theirs)


def _at_rest(analyzer: Analyzer, data: Path) -> list[str]:
    neutral, smiling = (
        _readings(next(analyzer.analyze(path)) for path in sorted(folder.glob("*.jpg")))
        for folder in (data / "london" / "neutral", data / "london" / "smiling")
    )
    rises = (smiling > neutral)[:, list(AU_NAMES).index("AU12")]
    print(f"London: AU12 is higher in the smile for {rises.sum()} of {len(rises)} people")
    print(f"London: {(neutral < 1).mean():.1%} of neutral readings are under 1")
    return [f"{share:.0%}" for share in (neutral < 1).mean(axis=0)]


def main(data: Path, scores: Path) -> None:
    analyzer = Analyzer()
    columns = {
        "AU": [f"{au} {name}" for au, name in AU_NAMES.items()],
        "Labels": _against_labels(analyzer, data, scores),
        "OpenFace, clip 1": _against_openface(analyzer, data, "expressions"),
        "OpenFace, clip 2": _against_openface(analyzer, data, "webcam-1"),
        "At rest": _at_rest(analyzer, data),
    }
    for row in (list(columns), ["---"] * len(columns), *zip(*columns.values(), strict=True)):
        print(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
