"""The figures for changes in one face: what should move a reading, and what should not."""

import itertools
from collections.abc import Mapping

import numpy as np

from facsline.facs import MAX_INTENSITY
from facsline.realtime.baseline import above_rest

from .inputs import HEAD_CHANGES, LONDON_CHANGES
from .labels import Pairs
from .readings import Readings
from .scores import auc, whole_level_accuracy
from .second_input import Rule
from .tables import AUS, print_by_au, print_table

_BROWS = [AUS.index(au) for au in ("AU01", "AU02", "AU04")]


def print_rises(sets: Mapping[str, Pairs], ours: Readings, peer: Readings) -> None:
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
            print_by_au(
                {"Rises": (truth > 0).sum(axis=0), **dict(zip(titles, scores, strict=True))}
            )
    print_table(["Pairs from", "Pairs", "AUs", *titles], rows)


def print_calibration(sets: Mapping[str, Pairs], ours: Readings, second_input: Rule | None) -> None:
    """Each pair's picture at rest stands for the profile."""
    rules: dict[str, Rule] = {"No profile": lambda read, rest: read, "Subtracted": above_rest}
    rules |= {"Second input": second_input} if second_input else {}
    rows = []
    for (name, pairs), (title, rule) in itertools.product(sets.items(), rules.items()):
        peaks, rests = ours.of(pairs.peaks), ours.of(pairs.rests)
        read = rule(peaks, rests).clip(0, MAX_INTENSITY)
        read[np.isnan(peaks + rests)] = np.nan
        scores = [
            np.nanmean(score(pairs.clear_rises, read)) for score in (auc, whole_level_accuracy)
        ]
        errors = np.abs(read - pairs.rises)
        rows.append(
            [
                name,
                title,
                *scores,
                *(np.nanmean(errors[k]) for k in (pairs.rises > 0, pairs.rises == 0)),
            ]
        )
    print_table(["Pairs from", "Rule", "AUC", "Accuracy", "Error, moved", "Error, still"], rows)


def print_steadiness(clips: Pairs, ours: Readings) -> None:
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
            (moved[:, _BROWS], AUS[:3], 0.3) if "Blink" in change else (moved, AUS, 0.5)
        )
        means = np.nanmean(moved, axis=0)
        within = (moved < limit).sum() / np.isfinite(moved).sum()
        worst = f"{means.max():.2f} ({aus[means.argmax()]})"
        rows.append([change, len(moved), worst, f"{within:.1%}", f"{np.nanmax(moved):.2f}"])
    print_table(
        ["Change", "Faces", "Mean move of the worst AU", "Within the limit", "Largest"], rows
    )
    videos = {name.rpartition("/")[0] for name in ours.under("still")}
    spreads = np.array([ours.of(ours.under(video)).std(axis=0) for video in videos])
    means = spreads.mean(axis=0)
    print(
        f"A still face's standard deviation: {means.mean():.3f}; {means.max():.3f} for the worst "
        "AU; "
        f"{spreads.max():.3f} at most; {(spreads < 0.05).mean():.1%} under 0.05"
    )
