"""The figures for single photos: overall, by group, and at rest."""

import csv
import itertools
from pathlib import Path

import numpy as np

from facsline.train.metrics import Floats

from .labels import Pairs
from .readings import Readings
from .scores import auc
from .tables import AUS, print_by_au, print_table

_RANGES = {
    "yaw_deg": ("Yaw", "°", [0, 15, 30, 45]),
    "pitch_deg": ("Pitch", "°", [0, 10, 20, 35]),
}


def print_photos(names: list[str], labels: Floats, ours: Readings, peer: Readings) -> None:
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
    print_by_au(columns)


def print_groups(data: Path, names: list[str], labels: Floats, ours: Readings) -> None:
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
            highest = f"{means[-1].max():.2f} ({AUS[means[-1].argmax()]})"
            rows.append([group, (own & seen).sum(), score, (own & neutral).sum(), highest])
        gaps = np.ptp(means, axis=0)
        print(
            f"The widest gap by {column} among neutral faces: {gaps.max():.2f}, "
            f"{AUS[gaps.argmax()]}"
        )
    for key, (title, unit, edges) in _RANGES.items():
        values = np.abs([ours.geometry.get(name, {}).get(key, np.nan) for name in names])
        for low, high in itertools.pairwise(edges):
            own = (values >= low) & (values < high)
            score = np.nanmean(auc(labels[own], read[own]))
            rows.append([f"{title} {low} to {high}{unit}", own.sum(), score, "", ""])
    print_table(["Group", "Photos", "Mean AUC", "Neutral", "Highest mean at rest"], rows)


def print_london(pairs: Pairs, ours: Readings, peer: Readings) -> None:
    columns = {}
    for name, each in {"Under 1 at rest": ours, "MediaPipe": peer}.items():
        columns[name] = (each.of(pairs.rests) < 1).mean(axis=0)
        rose = (each.of(pairs.peaks) > each.of(pairs.rests))[:, AUS.index("AU12")]
        print(f"{name}: AU12 is higher in the smile for {rose.sum()} of {len(rose)} people")
    print_by_au(columns | {"Median at rest": np.median(ours.of(pairs.rests), axis=0)})
