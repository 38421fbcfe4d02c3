"""Runs jobs in worker processes on this machine. One that dies takes only its own job with it."""

import io
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import cast

from ..facs import FacslineError
from ..realtime import Analyzer
from .job import Job
from .work import Outcome, run_guarded

_REPORT_EVERY = 128
"""Frames."""
_ENDING_S = 5


def run_on_workers(
    jobs: Sequence[Job], load: Callable[[], Analyzer], count: int, partly: Callable[[float], None]
) -> Generator[tuple[Job, Outcome]]:
    """`load` must survive pickling. `partly` is told how much of the running jobs is done."""
    waiting = deque(jobs)
    workers: dict[Connection, BaseProcess] = {}
    running: dict[Connection, Job] = {}
    shares: dict[Connection, float] = {}

    def give(link: Connection | None) -> None:
        if waiting:
            if link is None:
                link, theirs = multiprocessing.Pipe()
                # Forking would copy the libraries' threads, and a GPU's context.
                worker = multiprocessing.get_context("spawn").Process(
                    target=_serve, args=(theirs, load)
                )
                worker.start()
                theirs.close()
                workers[link] = worker
            running[link] = waiting.popleft()
            with suppress(OSError):
                link.send(running[link])

    try:
        for _ in range(count):
            give(None)
        while running:
            for link in cast(list[Connection], wait(running)):
                alive: Connection | None = link
                try:
                    message = link.recv()
                except EOFError, OSError:
                    error = "ended its worker. Check that it plays, and that memory is not short."
                    message, alive = Outcome(error=f"{running[link].path} {error}"), None
                if isinstance(message, Outcome):
                    job = running.pop(link)
                    shares.pop(link, None)
                    if not message.stops_all:
                        give(alive)
                    yield job, message
                else:
                    shares[link] = message
                partly(sum(shares.values()))
    finally:
        for link, worker in workers.items():
            link.close()
            if link in running:
                worker.terminate()
        for worker in workers.values():
            worker.join(_ENDING_S)
            worker.kill()


def _serve(link: Connection, load: Callable[[], Analyzer]) -> None:
    def progress(done: int, total: int | None) -> None:
        if total and not done % _REPORT_EVERY:
            link.send(min(done / total, 1.0))

    # Ctrl-C reaches every process of a terminal. The parent passes it on, once.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, _interrupt)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(EOFError, OSError, KeyboardInterrupt):
        try:
            analyzer = load()
        except FacslineError as error:
            link.send(Outcome(error=str(error), stops_all=True))
            return
        while True:
            link.send(run_guarded(analyzer, link.recv(), progress))


def _interrupt(*_: object) -> None:
    # Python would print an interrupt that lands in a finaliser, or while the worker exits.
    sys.stderr = io.StringIO()
    raise KeyboardInterrupt


def _end_with_parent() -> None:
    """The worker of a killed run must not go on writing under the next one."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
