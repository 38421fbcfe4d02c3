"""Runs jobs on a Ray cluster whose nodes see the same files. Needs the `ray` extra."""

import functools
import logging
import os
import pickle
import secrets
import site
import tempfile
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..engines.cache import engine_folder
from ..facs import VERSION, FacslineError
from ..facs.files import remove_partials, scratch_folder, writing
from ..realtime import Analyzer
from .job import Job
from .work import Outcome, run_guarded

LOCAL = "local"

_IN_FLIGHT = 2000


def run_on_ray(
    jobs: Sequence[Job], load: Callable[[], Analyzer], analyzer: Analyzer, address: str
) -> Generator[tuple[Job, Outcome]]:
    """`load` must give each node an analyzer equal to `analyzer`. The jobs' paths are absolute."""
    with _joined(address), writing(jobs[0].output), scratch_folder(_probe_place(jobs)) as folder:
        import ray

        (probe := folder / secrets.token_hex(8)).touch()
        # Ray runs a task again if its node or its worker dies.
        gpus = 0.25 if analyzer.engine.on_gpu else 0
        task = ray.remote(num_cpus=1, num_gpus=gpus, max_retries=3)(_run)
        waiting = list(reversed(jobs))
        running: dict[ray.ObjectRef[Outcome], Job] = {}
        while waiting or running:
            while waiting and len(running) < _IN_FLIGHT:
                job = waiting.pop()
                running[task.remote(job, pickle.dumps(load), _identity(analyzer), probe)] = job
            for done in ray.wait(list(running), timeout=1)[0]:
                job = running.pop(done)
                try:
                    yield job, ray.get(done)
                except ray.exceptions.RayError as error:
                    yield job, Outcome(error=_lost(job, error))


def _probe_place(jobs: Sequence[Job]) -> Path:
    """A name among the outputs, beside which the nodes prove that they see that folder."""
    place = min(job.output for job in jobs).with_name("ray")
    remove_partials([place])
    return place


@contextmanager
def _joined(address: str) -> Iterator[None]:
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    options: dict[str, Any] = {"log_to_driver": False, "logging_level": logging.CRITICAL}
    with tempfile.TemporaryDirectory() as home:
        if address == LOCAL:
            _confine(Path(home))
            options["include_dashboard"] = False
        import ray

        try:
            ray.init(address, **options)
        except (ConnectionError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
            raise FacslineError(
                f"Cannot join Ray at {address}. Check that `ray status` answers there, and that "
                "Ray, Python and the cluster's token are the same here. Or give --ray local."
            ) from error
        try:
            yield
        finally:
            ray.shutdown()


def _confine(home: Path) -> None:
    """Keep a cluster that this process starts from the network."""
    # Even with its usage reports off, Ray asks the clouds' metadata services where it is running,
    # unless it finds this file at home.
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    kept = {"FACSLINE_CACHE": str(engine_folder().parent), "PYTHONUSERBASE": site.getuserbase()}
    os.environ |= kept | dict.fromkeys(("HOME", "USERPROFILE"), str(home))
    # Despite its name, this keeps a cluster on loopback on any system.
    os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"


def _lost(job: Job, error: Exception) -> str:
    return (
        f"{job.path} failed on the cluster ({type(error).__name__}). Check that every node has "
        "facsline installed and memory to spare, and run this again."
    )


def _identity(analyzer: Analyzer) -> tuple[str, str, str]:
    return VERSION, analyzer.engine.models.sha256, str(analyzer.engine)


@functools.cache
def _loaded(load: bytes) -> Analyzer:
    analyzer: Analyzer = pickle.loads(load)()
    return analyzer


def _run(job: Job, load: bytes, identity: tuple[str, str, str], probe: Path) -> Outcome:
    """On a node."""
    if not probe.exists():
        error = f"A node cannot see {probe.parents[1]}. Mount it at that path on every node."
        return Outcome(error=error, stops_all=True)
    try:
        analyzer = _loaded(load)
    except FacslineError as failure:
        return Outcome(error=f"On a node: {failure}", stops_all=True)
    if _identity(analyzer) != identity:
        error = "A node has another release, model or engine. Install and compile the same on all."
        return Outcome(error=error, stops_all=True)
    # The attempt of a node that died may have left some.
    remove_partials(job.files)
    return run_guarded(analyzer, job)
