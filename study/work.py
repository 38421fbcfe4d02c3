"""One input's way through the pipeline to its files. It is the same in any process, on any node."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..facs import DamagedInputError, FacslineError, OutputError
from ..facs.files import replacing, scratch_folder, writing
from ..realtime import Analyzer, FrameResult, load_profile
from ..realtime.provenance import describe, read_sidecar
from ..realtime.recording import Recording, check_writable
from ..realtime.series import Series
from ..realtime.table import Table
from ..realtime.tally import Tally
from .job import Job
from .one_person import one_person
from .openface import OpenFaceTable

Progress = Callable[[int, int | None], None]
"""Is told of the frames read, and of how many there seem to be."""


@dataclass(frozen=True)
class Outcome:
    summary: str = ""
    error: str = ""
    stops_all: bool = False
    """A disk that cannot be written would fail for every other input too."""

    @classmethod
    def of_error(cls, error: FacslineError, summary: str = "") -> Outcome:
        return cls(summary, str(error), isinstance(error, OutputError) and bool(error.__cause__))


def run_job(
    analyzer: Analyzer,
    job: Job,
    progress: Progress = lambda done, total: None,
) -> Outcome:
    start, tally, damage = time.monotonic(), Tally(), None
    try:
        series = _series(analyzer, job)
        with _staged(job, analyzer.aus) as table:
            try:
                _write(analyzer, job, series, table, progress, tally)
            except DamagedInputError as error:
                if not tally.frames:
                    raise
                damage = error
    except FacslineError as error:
        return Outcome.of_error(error)
    seconds = time.monotonic() - start
    calibrated = [0] if job.one_person and series.calibrated_ids else series.calibrated_ids
    summary = (
        f"{job.path}: {tally.summary(calibrated)}. Wrote {job.output} in {seconds:.1f} s, "
        f"{tally.frames / max(seconds, 1e-3):.0f} frames a second on {analyzer.engine}."
    )
    return Outcome.of_error(damage, f"{summary} It is incomplete.") if damage else Outcome(summary)


def run_guarded(analyzer: Analyzer, job: Job, progress: Progress = lambda *_: None) -> Outcome:
    """For a job among many, which no fault in one input may stop."""
    try:
        return run_job(analyzer, job, progress)
    except Exception as error:
        return Outcome(error=f"{job.path} failed with {error!r}. Run it alone to see where.")


def _series(analyzer: Analyzer, job: Job) -> Series:
    source = job.source()
    profile = load_profile(job.profile) if job.profile else None
    if job.neutral:
        start_s, end_s = job.neutral
        profile = analyzer.calibrate(job.whole_source(), start_s=start_s, end_s=end_s)
    series = analyzer.series(source, profile)
    # Who the participant is will be known only at the end.
    series.calibrates_all = job.one_person
    return series


def _write(
    analyzer: Analyzer,
    job: Job,
    series: Series,
    table: Path,
    progress: Progress,
    tally: Tally,
) -> None:
    settings = job.settings()

    def provenance() -> dict[str, Any]:
        content = describe(analyzer, [series]) | {"settings": settings}
        if job.one_person and series.calibrated_ids:
            content["profile"]["face_ids"] = [0]
        return content | ({"overlay": str(job.overlay.absolute())} if job.overlay else {})

    def read() -> Iterator[FrameResult]:
        for count, result in enumerate(stack.enter_context(closing(analyzer.run([series]))), 1):
            progress(count, series.source.frames_from_header)
            yield result

    aus = analyzer.aus
    layout = OpenFaceTable(aus) if job.format == "openface" else Table(aus, live=False)
    with ExitStack() as stack:
        recording = Recording(table, layout, provenance, live=False, shown_as=job.output)
        takers: list[Callable[[FrameResult], None]] = [
            stack.enter_context(recording).write,
            tally.add,
        ]
        if job.overlay:
            from ..reports.overlay import overlay

            takers.append(stack.enter_context(overlay(job.source(), job.overlay)))
        results = read()
        if job.one_person:
            stack.enter_context(writing(job.output))
            results = stack.enter_context(closing(one_person(results, table.parent)))
        for result in results:
            for take in takers:
                take(result)


@contextmanager
def _staged(job: Job, aus: tuple[str, ...]) -> Iterator[Path]:
    """Where to write the CSV. A finished output stays as it is until its successor is whole."""
    check_writable(job.output)
    if job.format != "parquet" and not read_sidecar(job.output).get("complete"):
        yield job.output
        job.seal(read_sidecar(job.output))
        return
    with writing(job.output), scratch_folder(job.output) as folder:
        yield (table := folder / "curves.csv")
        with replacing(job.output) as partial:
            if job.format == "parquet":
                from .parquet import write_parquet

                write_parquet(table, aus, partial)
            else:
                table.replace(partial)
        job.seal(read_sidecar(table))
