"""Runs one file through the pipeline into a CSV, with a progress bar and a summary."""

import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from ..facs import DamagedInputError
from ..realtime import Analyzer, FrameResult
from ..realtime.provenance import describe
from ..realtime.recording import Recording
from ..realtime.sources import as_source
from ..realtime.table import Table
from ..realtime.tally import Tally
from .progress import progress_bar
from .terminal import say


def process_file(
    analyzer: Analyzer, path: Path, output: Path, also: Callable[[FrameResult], None] | None = None
) -> None:
    """Write the CSV of `path`, and hand each result to `also`."""
    source = as_source(path)
    series, tally = analyzer.series(source), Tally()
    start = time.monotonic()

    def summarise(ending: str = "") -> None:
        seconds = time.monotonic() - start
        rate = tally.frames / max(seconds, 1e-3)
        speed = f"{seconds:.1f} s, {rate:.0f} frames a second on {analyzer.engine}"
        say(
            f"{source.name}: {tally.summary(series.calibrated_ids)}. "
            f"Wrote {output} in {speed}.{ending}"
        )

    try:
        with (
            Recording(
                output, Table(analyzer.aus, False), lambda: describe(analyzer, [series]), False
            ) as recording,
            closing(analyzer.run([series])) as results,
            progress_bar(path.name) as show,
        ):
            for result in results:
                recording.write(result)
                tally.add(result)
                show(result.frame + 1, source.frames_from_header)
                if also:
                    also(result)
    except (DamagedInputError, KeyboardInterrupt):
        if tally.frames:
            summarise(" It is incomplete.")
        raise
    summarise()
