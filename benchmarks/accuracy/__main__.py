"""Prints the model card's tables, from `process` with default settings, beside MediaPipe.

python -m benchmarks.accuracy DATA MEDIAPIPE_PYTHON WORK
"""

import csv
import itertools
import sys
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from facsline.facs import AU_NAMES
from facsline.train.metrics import Floats

from .inputs import HEAD_CHANGES, LONDON_CHANGES, write_inputs
from .labels import Pairs, agreed, clip_pairs, fairface_passes, head_pairs, london_pairs
from .readings import Readings, run_peer, run_process
from .scores import auc, whole_level_accuracy

_AUS = list(AU_NAMES)
_BROWS = [_AUS.index(au) for au in ("AU01", "AU02", "AU04")]
_RANGES = {
    "yaw_deg": ("Yaw", "°", [0, 15, 30, 45]),
    "pitch_deg": ("Pitch", "°", [0, 10, 20, 35]),
}


def _print(header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    header = list(header)
    for row in (header, ["---"] * len(header), *rows):
        cells = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |".replace("nan", "-"))
    print()


def _print_by_au(columns: Mapping[str, NDArray[np.number]]) -> None:
    means = [np.nanmean(c) if c.dtype == float else "" for c in columns.values()]
    _print(["AU", *columns], [*zip(_AUS, *columns.values(), strict=True), ["Mean", *means]])


def _photos(names: list[str], labels: Floats, ours: Readings, peer: Readings) -> None:
    read, theirs = ours.of(names), peer.of(names)
    both = np.where(np.isnan(read + theirs), np.nan, labels)
    print(f"FairFace val: both read {np.isfinite(read + theirs)[:, 0].sum()} of {len(names)}\n")
    columns = {
        "Positives": (both > 0).sum(axis=0),
        "AUC": auc(both, read),
        "MediaPipe": auc(both, theirs),
    }
    for name, low, high in [("0", 0, 0), ("1 to 2", 1, 2), ("3 and up", 3, 5)]:
        at_level = (labels >= low) & (labels <= high)
        columns[f"Coded {name}"] = np.nanmedian(np.where(at_level, read, np.nan), axis=0)
    _print_by_au(columns)


def _groups(data: Path, names: list[str], labels: Floats, ours: Readings) -> None:
    with (data / "fairface" / "people.csv").open(newline="") as file:
        people = {row["file"].removesuffix(".webp"): row for row in csv.DictReader(file)}
    read = ours.of(names)
    seen = np.isfinite(read[:, 0])
    neutral, rows = seen & (labels == 0).all(axis=1), []
    for column in ("race", "gender"):
        groups, means = np.array([people[name][column] for name in names]), []
        for group in np.unique(groups):
            own = groups == group
            means.append(read[own & neutral].mean(axis=0))
            score = np.nanmean(auc(labels[own], read[own]))
            highest = f"{means[-1].max():.2f} ({_AUS[means[-1].argmax()]})"
            rows.append([group, (own & seen).sum(), score, (own & neutral).sum(), highest])
        gaps = np.ptp(means, axis=0)
        print(
            f"The widest gap by {column} among neutral faces: {gaps.max():.2f}, "
            f"{_AUS[gaps.argmax()]}"
        )
    for key, (title, unit, edges) in _RANGES.items():
        values = np.abs([ours.geometry.get(name, {}).get(key, np.nan) for name in names])
        for low, high in itertools.pairwise(edges):
            own = (values >= low) & (values < high)
            score = np.nanmean(auc(labels[own], read[own]))
            rows.append([f"{title} {low} to {high}{unit}", own.sum(), score, "", ""])
    _print(["Group", "Photos", "Mean AUC", "Neutral", "Highest mean at rest"], rows)


def _rises(sets: Mapping[str, Pairs], ours: Readings, peer: Readings) -> None:
    labels = {name: pairs.clear_rises for name, pairs in sets.items()}
    rises = {
        name: np.array([each.of(pairs.peaks) - each.of(pairs.rests) for each in (ours, peer)])
        for name, pairs in sets.items()
    }
    for pool, parts in {"Both real sets": list(sets)[:2], "All": list(sets)}.items():
        labels[pool] = np.concatenate([labels[part] for part in parts])
        rises[pool] = np.concatenate([rises[part] for part in parts], axis=1)
    rows, titles = [], ["AUC", "MediaPipe's AUC", "Accuracy", "MediaPipe's accuracy"]
    for name, truth in labels.items():
        truth = np.where(np.isnan(rises[name]).any(axis=0), np.nan, truth)
        scores = [
            score(truth, rise) for score in (auc, whole_level_accuracy) for rise in rises[name]
        ]
        rows.append([name, len(truth), np.isfinite(scores[0]).sum(), *np.nanmean(scores, axis=1)])
        if name in ("Both real sets", "All"):
            print(name)
            _print_by_au(
                {"Rises": (truth > 0).sum(axis=0), **dict(zip(titles, scores, strict=True))}
            )
    _print(["Pairs from", "Pairs", "AUs", *titles], rows)


def _london(pairs: Pairs, ours: Readings, peer: Readings) -> None:
    columns = {}
    for name, each in {"Under 1 at rest": ours, "MediaPipe": peer}.items():
        columns[name] = (each.of(pairs.rests) < 1).mean(axis=0)
        rose = (each.of(pairs.peaks) > each.of(pairs.rests))[:, _AUS.index("AU12")]
        print(f"{name}: AU12 is higher in the smile for {rose.sum()} of {len(rose)} people")
    _print_by_au(columns | {"Median at rest": np.median(ours.of(pairs.rests), axis=0)})


def _steadiness(clips: Pairs, ours: Readings) -> None:
    moves = {}
    views = [("london", "neutral", [*LONDON_CHANGES]), ("views", "rest", [*HEAD_CHANGES])]
    for folder, rest, changes in views:
        before = ours.under(f"{folder}/{rest}")
        for change in changes:
            after = [name.replace(f"/{rest}/", f"/{change}/") for name in before]
            moves[change] = np.abs(ours.of(after) - ours.of(before))
    blinks = (clips.rises[:, -1] > 0) & (clips.rises[:, _BROWS] == 0).all(axis=1)
    moves["Blink in a clip"] = np.abs(ours.of(clips.peaks) - ours.of(clips.rests))[blinks]
    rows = []
    for change, moved in moves.items():
        moved, aus, limit = (
            (moved[:, _BROWS], _AUS[:3], 0.3) if "Blink" in change else (moved, _AUS, 0.5)
        )
        means = np.nanmean(moved, axis=0)
        within = (moved < limit).sum() / np.isfinite(moved).sum()
        worst = f"{means.max():.2f} ({aus[means.argmax()]})"
        rows.append([change, len(moved), worst, f"{within:.1%}", f"{np.nanmax(moved):.2f}"])
    _print(["Change", "Faces", "Mean move of the worst AU", "Within the limit", "Largest"], rows)
    videos = {name.rpartition("/")[0] for name in ours.under("still")}
    spreads = np.array([ours.of(ours.under(video)).std(axis=0) for video in videos])
    means = spreads.mean(axis=0)
    print(
        f"A still face's standard deviation: {means.mean():.3f}; {means.max():.3f} for the worst "
        "AU; "
        f"{spreads.max():.3f} at most; {(spreads < 0.05).mean():.1%} under 0.05"
    )


def main(data: Path, mediapipe_python: str, work: Path) -> None:
    warnings.filterwarnings("ignore", "All-NaN slice")
    if not (work / "still").exists():
        write_inputs(data, work)
    peer, ours = run_peer(data, mediapipe_python, work), run_process(data, work)
    names, first, second = fairface_passes()
    labels, clips, london = agreed(first, second), clip_pairs(), london_pairs()
    _photos(names, labels, ours, peer)
    _groups(data, names, labels, ours)
    _rises({"Clips": clips, "London": london, "Rendered heads": head_pairs(work)}, ours, peer)
    _london(london, ours, peer)
    _steadiness(clips, ours)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
