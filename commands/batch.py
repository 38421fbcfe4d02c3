"""Runs the jobs of `process`, with progress, a line for each, and a conclusion."""

import math
import os
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

import cv2

from ..facs import FacslineError, OutputError
from ..facs.files import remove_partials
from ..realtime import Analyzer
from ..realtime.provenance import read_sidecar
from ..realtime.tally import counted
from ..study.job import Job
from ..study.work import Outcome, run_guarded, run_job
from .destinations import make_folder, same_file
from .progress import progress_bar
from .startup import load_analyzer
from .terminal import complain, say

_MAX_WORKERS, _MAX_ON_GPU = 32, 4
"""By default. Each takes about 200 MB, or a context on the GPU."""


class Batch:
    def __init__(self, analyzer: Analyzer, model: Path | None, jobs: list[Job]) -> None:
        self._analyzer, self._waiting, self._total = analyzer, jobs, len(jobs)
        self._done = self._skipped = 0
        self._failed: list[str] = []
        self._stopped = False
        engine = analyzer.engine
        backend = engine.backend if engine.sha256 else "plain"
        self._load = partial(
            load_analyzer, analyzer.smooth, model and model.absolute(), None, backend
        )

    def set_aside(self, force: bool) -> None:
        """In a folder of results: the jobs that are finished, and those whose name is taken."""
        jobs, self._waiting = self._waiting, []
        for job in jobs:
            try:
                made = read_sidecar(job.output)
                earlier = Path(str(made.get("source", job.path)))
                if (
                    os.path.exists(earlier)
                    and job.output.exists()
                    and not same_file(earlier, job.path)
                ):
                    raise OutputError(
                        f"{job.output} holds the results of {earlier}. Choose another --out."
                    )
                make_folder(job.output.parent)
                if not force and job.is_finished(self._analyzer):
                    # A corrected participant or condition needs no new analysis.
                    (job if job.labels else replace(job, labels=made.get("manifest", {}))).seal(
                        made
                    )
                    self._skipped += 1
                else:
                    self._waiting.append(job)
            except FacslineError as error:
                self._note(job, Outcome.of_error(error))
            if self._stopped:
                self._waiting = []
                break
        remove_partials(path for job in jobs for path in job.files)

    def run(self, workers: int | None, ray: str | None) -> None:
        if not self._waiting:
            return
        for job in self._waiting:
            if job.overlay:
                make_folder(job.overlay.parent)
        title = self._waiting[0].path.name if self._total == 1 else "Files"
        with progress_bar(title) as show, closing(self._start(workers, ray, show)) as outcomes:
            for job, outcome in outcomes:
                self._note(job, outcome)
                show(self._counted(), self._total)
                if self._stopped:
                    break

    def conclude(self) -> bool:
        """Whether every input is finished."""
        if self._total > 1 or self._skipped:
            line = f"Finished {self._done + self._skipped} of {counted(self._total, 'input')}"
            line += f" ({self._skipped} skipped, done already)." if self._skipped else "."
            say(line + (f" With errors: {', '.join(self._failed)}" if self._failed else ""))
        return not self._failed

    def _start(
        self, workers: int | None, ray: str | None, show: Callable[[float, float | None], None]
    ) -> Generator[tuple[Job, Outcome]]:
        # The longest go first, so that no core is left alone with one at the end.
        jobs = sorted(self._waiting, key=_size, reverse=True)
        most = _MAX_ON_GPU if self._analyzer.engine.on_gpu else _MAX_WORKERS
        count = min(workers or min(cv2.getNumberOfCPUs(), most), len(jobs))

        def partly(share: float) -> None:
            show(self._counted() + share, self._total)

        if ray:
            from ..study.cluster import run_on_ray

            yield from run_on_ray([job.absolute() for job in jobs], self._load, self._analyzer, ray)
        elif self._total == 1:
            yield jobs[0], run_job(self._analyzer, jobs[0], show)
        elif count == 1:
            for job in jobs:
                yield (
                    job,
                    run_guarded(
                        self._analyzer, job, lambda n, of: partly(min(n / (of or math.inf), 1))
                    ),
                )
        else:
            from ..study.workers import run_on_workers

            yield from run_on_workers(jobs, self._load, count, partly)

    def _counted(self) -> int:
        return self._done + self._skipped + len(self._failed)

    def _note(self, job: Job, outcome: Outcome) -> None:
        if outcome.summary:
            say(outcome.summary)
        if outcome.error:
            complain(outcome.error)
            self._failed.append(str(job.path))
        else:
            self._done += 1
        self._stopped |= outcome.stops_all


def _size(job: Job) -> int:
    try:
        return job.path.stat().st_size
    except OSError:
        return 0
