"""`facsline calibrate`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from ..facs import InputError, OutputError
from .startup import load_analyzer
from .terminal import say

_SHOWN_FROM = 0.3


def calibrate(
    out: Annotated[Path, typer.Option(help="The profile to write, such as person.json.")],
    source: Annotated[
        str | None, typer.Argument(help="A photo, a video or a URL that shows the face at rest.")
    ] = None,
    camera: Annotated[int | None, typer.Option(min=0, help="A camera's number instead.")] = None,
    start: Annotated[float | None, typer.Option(help="Where the span starts, in seconds.")] = None,
    end: Annotated[float | None, typer.Option(help="Where it ends.")] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Accept a face that does not look at rest.")
    ] = False,
) -> None:
    """Save a person's neutral face, for --profile on process and live."""
    named = [each for each in (source, camera) if each is not None]
    if len(named) != 1:
        raise typer.BadParameter("give one photo, video or URL, or --camera 0.")
    analyzer = load_analyzer(smooth=False, backend="plain")
    from ..realtime.sources import as_source

    _check_out(out)
    feed = as_source(named[0])
    if feed.is_live:
        say("Face the camera, relax, and stay silent for a few seconds.")
    profile = analyzer.calibrate(feed, start_s=start, end_s=end, force=force)
    profile.save(out)
    rest = zip(analyzer.aus, profile.rest(analyzer.engine), strict=True)
    raised = ", ".join(f"{au} {level:.1f}" for au, level in rest if level >= _SHOWN_FROM)
    say(f"{feed.name}: at rest, this face reads {raised or f'under {_SHOWN_FROM} on every AU'}.")
    say(f"Wrote {out}. It holds small pictures of the face, so keep it as you would the video.")
    say(f"Next: facsline process VIDEO --out curves.csv --profile {out}")


def _check_out(out: Path) -> None:
    from ..realtime import load_profile

    if out.suffix.lower() != ".json":
        raise OutputError(f"{out} is not a profile's name. Give --out one that ends in .json.")
    if os.path.isfile(out) and out.stat().st_size:
        try:
            load_profile(out)
        except InputError as error:
            raise OutputError(
                f"{out} exists and is not a readable profile. Delete it, or choose another --out."
            ) from error
