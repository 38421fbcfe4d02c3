"""`facsline live`."""

from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Annotated

import typer

from .options import Backend, NeutralFace, OwnModels, Smooth, Switch
from .startup import load_analyzer
from .terminal import say


def live(
    camera: Annotated[
        list[int] | None,
        typer.Option(min=0, help="A camera's number. With no source given, camera 0 is used."),
    ] = None,
    source: Annotated[
        list[str] | None,
        typer.Option(help="An RTSP or HTTP URL, or a file to play at its own pace."),
    ] = None,
    out: Annotated[Path | None, typer.Option(help="A CSV to record to.")] = None,
    duration: Annotated[float | None, typer.Option(help="Stop after this many seconds.")] = None,
    smooth: Smooth = Switch.ON,
    model: OwnModels = None,
    profile: NeutralFace = None,
    backend: Backend = "auto",
) -> None:
    """Show AU intensities as they happen. Ctrl-C ends it."""
    named: list[int | str] = [*(camera or []), *(source or [])]
    if len(named) > 1:
        raise typer.BadParameter("give one --camera or one --source.")
    if duration is not None and not duration > 0:
        raise typer.BadParameter("it must be above 0.", param_hint="--duration")
    analyzer = load_analyzer(smooth is Switch.ON, model, profile, backend)
    from ..realtime.recording import Recording
    from ..realtime.sources import Paced, as_source
    from ..realtime.tally import Tally
    from .destinations import check_outputs
    from .live_view import live_view

    feed = Paced(as_source(named[0] if named else 0))
    tally = Tally()

    def summarise() -> None:
        if tally.frames:
            say(f"{feed.name}: {tally}; on {analyzer.engine}." + (f" Wrote {out}." if out else ""))

    with suppress(KeyboardInterrupt), ExitStack() as stack:
        recording = None
        if out:
            check_outputs([out], filter(None, [feed.path, profile]))
            recording = stack.enter_context(Recording(out, analyzer, feed, live=True))
        stack.callback(summarise)
        results = stack.enter_context(closing(analyzer.analyze(feed)))
        show = stack.enter_context(live_view(feed.name, analyzer.aus, tally))
        for result in results:
            if duration is not None and result.time_s >= duration:
                break
            if recording:
                recording.write(result)
                if recording.earlier and not tally.frames:
                    say(f"The earlier {out} is now {recording.earlier}.")
            tally.add(result)
            show(result)
