"""`facsline report`."""

import math
from pathlib import Path
from typing import Annotated

import typer

from ..facs import MAX_INTENSITY
from ..reports.thresholds import Thresholds
from .options import au_names

_USUAL = Thresholds()


def report(
    inputs: Annotated[list[Path], typer.Argument(help="What process or live wrote, or folders.")],
    out: Annotated[
        Path, typer.Option(help="An .html page, a .png, or a .csv for the summary alone.")
    ] = Path("report.html"),
    au: Annotated[
        list[str] | None, typer.Option(help="An AU's number. By default, all of them.")
    ] = None,
    active: Annotated[float, typer.Option(help="An AU is active from this level.")] = _USUAL.active,
    release: Annotated[
        float | None,
        typer.Option(
            help="An event lasts while it stays at this level. By default, half of --active."
        ),
    ] = None,
    min_duration: Annotated[
        float, typer.Option(help="The shortest event, in seconds.")
    ] = _USUAL.min_duration_s,
    max_gap: Annotated[
        float, typer.Option(help="The longest unread stretch within one event, in seconds.")
    ] = _USUAL.max_gap_s,
    keyframes: Annotated[
        Path | None, typer.Option(help="A CSV for proposed labels, to correct and give to train.")
    ] = None,
    elan: Annotated[
        Path | None, typer.Option(help="A folder for the same proposals as ELAN files.")
    ] = None,
) -> None:
    """Sum curves up: a page or a picture, and tidy tables of each AU's figures and events."""
    release = active / 2 if release is None else release
    if not 0 < release <= active <= MAX_INTENSITY:
        raise typer.BadParameter("--active must be above 0 and at most 5, and --release no higher.")
    if not (0 <= min_duration < math.inf and 0 <= max_gap < math.inf):
        raise typer.BadParameter("--min-duration and --max-gap must be 0 seconds or more.")
    from .reporting import Report

    thresholds = Thresholds(active, release, min_duration, max_gap)
    if not Report(inputs, out, au_names(au) if au else None, thresholds, keyframes, elan).make():
        raise typer.Exit(1)
