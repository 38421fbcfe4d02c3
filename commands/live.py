"""`facsline live`."""

import os
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Annotated

import typer

from ..facs import InputError
from .options import Backend, NeutralFace, OwnModels, Smooth, Switch
from .startup import load_analyzer, require_extra
from .terminal import complain

_WEB_ADDRESS = "8765"


def live(
    camera: Annotated[
        list[int] | None,
        typer.Option(min=0, help="A camera's number. With no source given, camera 0 is used."),
    ] = None,
    source: Annotated[
        list[str] | None,
        typer.Option(
            help="An RTSP or HTTP URL, or a file to play at its own pace. Repeat it for several. "
            "URLs in the variable FACSLINE_SOURCE keep their passwords off the command line."
        ),
    ] = None,
    out: Annotated[Path | None, typer.Option(help="A CSV to record to.")] = None,
    jsonl: Annotated[
        str | None, typer.Option(help="A file or a pipe for JSON Lines, or - for stdout.")
    ] = None,
    osc: Annotated[
        list[str] | None, typer.Option(metavar="[HOST:]PORT", help="Send OSC to this address.")
    ] = None,
    lsl: Annotated[
        bool,
        typer.Option("--lsl", help="Publish on LSL, to every network that this machine is on."),
    ] = False,
    web: Annotated[
        bool, typer.Option("--web", help=f"Serve a dashboard on port {_WEB_ADDRESS} of loopback.")
    ] = False,
    web_address: Annotated[
        str | None, typer.Option(metavar="[HOST:]PORT", help="Serve the dashboard here instead.")
    ] = None,
    duration: Annotated[float | None, typer.Option(help="Stop after this many seconds.")] = None,
    smooth: Smooth = Switch.ON,
    model: OwnModels = None,
    profile: NeutralFace = None,
    backend: Backend = "auto",
) -> None:
    """Show AU intensities as they happen, and pass them to other programs. Ctrl-C ends it."""
    named: list[int | str] = [*(camera or []), *(source or [])]
    named = named or [*os.environ.get("FACSLINE_SOURCE", "").split()] or [0]
    if duration is not None and not duration > 0:
        raise typer.BadParameter("it must be above 0.", param_hint="--duration")
    if lsl:
        require_extra("lsl")
    analyzer = load_analyzer(smooth is Switch.ON, model, profile, backend)
    from ..realtime.live.run import LiveRun
    from ..realtime.sources import as_source
    from .live_outputs import Outputs
    from .live_view import live_view

    run = LiveRun(analyzer, [as_source(each) for each in named])
    screen = sys.stderr if jsonl == "-" else sys.stdout
    stack = ExitStack()
    outputs = Outputs(run, stack, screen)
    try:
        with suppress(KeyboardInterrupt), stack:
            stack.callback(outputs.summarise)
            outputs.record(out, jsonl, [profile] if profile else [])
            outputs.publish(osc or [], lsl, web_address or (_WEB_ADDRESS if web else None))
            stack.enter_context(live_view(run, screen, outputs.banner))
            run.run(duration)
    except InputError:
        # It is reported below, with the other sources' failures.
        if not run.failures:
            raise
    for problem in (problems := [*run.failures, *outputs.losses()]):
        complain(problem)
    if problems:
        raise typer.Exit(1)
