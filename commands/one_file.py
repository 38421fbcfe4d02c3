"""Runs one file through the pipeline into a CSV, with a progress bar and a summary."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ..facs import DamagedInputError
from ..realtime import Analyzer, FrameResult
from ..realtime.recording import Recording
from ..realtime.sources import Source, as_source
from ..realtime.tally import Tally
from .terminal import printable, say


def process_file(
    analyzer: Analyzer, path: Path, output: Path, also: Callable[[FrameResult], None] | None = None
) -> None:
    """Write the CSV of `path`, and hand each result to `also`."""
    source = as_source(path)
    tally = Tally()
    start = time.monotonic()

    def summarise(ending: str = "") -> None:
        seconds = time.monotonic() - start
        speed = f"{seconds:.1f} s, {tally.frames / max(seconds, 1e-3):.0f} frames a second"
        say(f"{source.name}: {tally}. Wrote {output} ({speed}).{ending}")

    try:
        with (
            Recording(output, analyzer, source, live=False) as recording,
            closing(analyzer.analyze(source)) as results,
            _progress_bar(source) as show,
        ):
            for result in results:
                recording.write(result)
                tally.add(result)
                show(result.frame + 1)
                if also:
                    also(result)
    except (DamagedInputError, KeyboardInterrupt):
        if tally.frames:
            summarise(" It is incomplete.")
        raise
    summarise()


@contextmanager
def _progress_bar(source: Source) -> Iterator[Callable[[int], None]]:
    if not sys.stderr.isatty():
        yield lambda done: None
        return
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        refresh_per_second=5,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task(printable(Path(source.name).name), total=None)

        def show(done: int) -> None:
            estimate = source.frames_from_header
            bar.update(task, completed=done, total=estimate and max(estimate, done))

        yield show
