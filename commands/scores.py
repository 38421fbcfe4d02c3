"""Shows and saves how well models agree with labels."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import astuple
from pathlib import Path

from ..engines import Model, ModelRunner
from ..realtime.table import as_csv
from ..realtime.tally import counted
from ..train.data import LabelledClip
from ..train.evaluation import Readings, read_labelled
from ..train.metrics import Agreement, Estimate, rounded
from .destinations import write_files
from .terminal import say

_SCALES = {"rounded": True, "continuous": False}
_HEADINGS = ["ICC(3,1)", "MAE", "Pearson r"]


def compare_with_shipped(model: Model, shipped: Model, held_out: Sequence[LabelledClip]) -> None:
    before = read_labelled(ModelRunner(shipped), (c for c in held_out if c.au in shipped.aus))
    for au, readings in read_labelled(ModelRunner(model), held_out).items():
        subjects = counted(len(readings.by_subject), "held-out subject")
        say(
            f"{au} on {len(readings.pairs):,} labels of {subjects}, who also picked the checkpoint:"
        )
        scores = {"shipped": before[au].score(False)} if au in before else {}
        scores["trained"] = readings.score(False)
        _say_table(["Model", *_HEADINGS], [[name, *_cells(s)] for name, s in scores.items()])
        if au not in before:
            say(f"The shipped model has no {au} to compare with.")
        elif scores["trained"].mae.value >= scores["shipped"].mae.value:
            say(f"The shipped model reads their {au} as well or better. Prefer it, or label more.")


def report(
    results: Mapping[str, Readings],
    out: Path,
    paper: Mapping[str, tuple[float, float]] | None = None,
) -> None:
    """Print the scores, beside the paper's if given, and write them and a plot to `out`."""
    scores = {
        scale: {au: readings.score(whole) for au, readings in results.items()}
        for scale, whole in _SCALES.items()
    }
    for scale, by_au in scores.items():
        say("")
        say(f"Intensities {scale}, with 95% intervals over subjects:")
        _say_scores(results, by_au, paper if _SCALES[scale] else None)
    write_files({out / "evaluation.csv": _scores_csv(results, scores)})
    from ..reports.agreement import plot_agreement

    pairs = {au: readings.pairs for au, readings in results.items()}
    for values in pairs.values():
        values[:, 0] = rounded(values[:, 0])
    captions = {au: f"ICC(3,1) {_cell(score.icc)}" for au, score in scores["rounded"].items()}
    plot_agreement(pairs, captions, out / "evaluation.png")
    say("")
    say(f"Wrote {out / 'evaluation.csv'} and {out / 'evaluation.png'}.")


def _say_scores(
    results: Mapping[str, Readings],
    scores: Mapping[str, Agreement],
    paper: Mapping[str, tuple[float, float]] | None,
) -> None:
    def published(au: str) -> tuple[float, ...]:
        return paper[au] if paper else ()

    rows = [
        [
            au,
            str(len(r.by_subject)),
            f"{len(r.pairs):,}",
            *_cells(scores[au]),
            *map(_number, published(au)),
        ]
        for au, r in results.items()
    ]
    if len(rows) > 1:
        values = [(s.icc.value, s.mae.value, s.r.value, *published(au)) for au, s in scores.items()]
        means = (sum(column) / len(column) for column in zip(*values, strict=True))
        rows.append(["Mean", "", "", *map(_number, means)])
    extra = ["Paper's KBSS ICC", "MAE"] if paper else []
    _say_table(["AU", "Subjects", "Labels", *_HEADINGS, *extra], rows)


def _scores_csv(
    results: Mapping[str, Readings], scores: Mapping[str, Mapping[str, Agreement]]
) -> bytes:
    measures = [f"{name}{end}" for name in ("icc", "mae", "r") for end in ("", "_low", "_high")]
    rows = [["au", "intensities", "subjects", "labels", *measures]]
    for scale, by_au in scores.items():
        for au, score in by_au.items():
            values = [value for estimate in astuple(score) for value in estimate]
            cells = ["" if math.isnan(value) else f"{value:z.4f}" for value in values]
            counts = len(results[au].by_subject), len(results[au].pairs)
            rows.append([au, scale, *map(str, counts), *cells])
    return as_csv(rows)


def _cells(score: Agreement) -> list[str]:
    return [_cell(score.icc), _cell(score.mae), _cell(score.r)]


def _cell(estimate: Estimate) -> str:
    value, low, high = map(_number, astuple(estimate))
    return value if math.isnan(estimate.low) else f"{value} [{low}, {high}]"


def _number(value: float) -> str:
    return "-" if math.isnan(value) else f"{value:z.2f}"


def _say_table(headings: list[str], rows: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(headings, *rows, strict=True)]
    for row in (headings, *rows):
        say("  " + "  ".join(map(str.ljust, row, widths, strict=True)).rstrip())
