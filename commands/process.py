"""`facsline process`."""

import math
from pathlib import Path
from typing import Annotated, Literal

import typer

from ..facs import clock_seconds
from .options import Backend, NeutralFace, OwnModels, Smooth, Switch
from .startup import load_analyzer, require_extra


def _seconds(text: str) -> float:
    seconds = clock_seconds(text)
    seconds = float(text) if seconds is None else seconds
    if not 0 <= seconds < math.inf:
        raise ValueError(text)
    return seconds


def process(
    out: Annotated[str, typer.Option(help="A file for one input, or a folder for a file each.")],
    inputs: Annotated[
        list[str] | None, typer.Argument(help="Videos, pictures, or folders of them.")
    ] = None,
    manifest: Annotated[
        Path | None, typer.Option(help="A table of each file's participant and condition.")
    ] = None,
    start: Annotated[
        float | None, typer.Option(parser=_seconds, metavar="TIME", help="As 62.5 or 1:02.5.")
    ] = None,
    end: Annotated[float | None, typer.Option(parser=_seconds, metavar="TIME")] = None,
    fps: Annotated[
        float | None, typer.Option(help="Read a folder of numbered pictures as video at this rate.")
    ] = None,
    one_person: Annotated[
        bool, typer.Option("--one-person", help="Keep only the participant, as one face.")
    ] = False,
    format: Annotated[
        Literal["csv", "parquet", "openface"] | None,
        typer.Option(case_sensitive=False, help="By default, what the name in --out says."),
    ] = None,
    overlay: Annotated[
        str | None, typer.Option(help="An MP4, or a folder, for video with boxes and AU bars.")
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, max=256, help="Files at once. By default, one a core.")
    ] = None,
    ray: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="A Ray cluster's head, or local.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Redo finished files too.")] = False,
    smooth: Smooth = Switch.ON,
    model: OwnModels = None,
    profile: NeutralFace = None,
    backend: Backend = "auto",
) -> None:
    """Write the AU curves of videos and pictures. A rerun skips the files that are finished."""
    if not (inputs or manifest):
        raise typer.BadParameter("give a video, a folder or --manifest.")
    if end is not None and end <= (start or 0):
        raise typer.BadParameter("it must be after --start.", param_hint="--end")
    if fps is not None and not 0 < fps < math.inf:
        raise typer.BadParameter("it must be above 0.", param_hint="--fps")
    chosen = format or ("parquet" if out.lower().endswith(".parquet") else "csv")
    for extra in ["parquet"] * (chosen == "parquet") + ["ray"] * bool(ray):
        require_extra(extra)
    analyzer = load_analyzer(smooth is Switch.ON, model, None, backend)
    from ..realtime import load_profile
    from ..realtime.sources import Times
    from ..study.job import Job
    from .batch import Batch
    from .planning import names_folder, plan

    if profile:
        load_profile(profile)
    span = None if start is None and end is None else Times(start or 0.0, end)
    template = Job(Path(), Path(), chosen, span, profile, None, one_person, fps)
    planned = plan(inputs or [], manifest, out, overlay, template)
    batch = Batch(analyzer, model, planned)
    if names_folder(out):
        batch.set_aside(force)
    batch.run(jobs, ray)
    if not batch.conclude():
        raise typer.Exit(1)
