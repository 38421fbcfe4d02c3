"""Builds an engine, checks it against the fp32 models, and keeps it only if it passes."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from ..facs import EngineError
from .backends import first_line, open_backend
from .cache import as_engine, store
from .check import MEAN_LIMIT, WORST_LIMIT, Deviation
from .engine import Crops, Engine
from .model_set import ModelSet
from .plain import plain_engine

_BATCH_SIZES = (1, 3, 8, 50)
"""A GPU may compute each size of batch in another way."""
_TIMED_S = 0.5


@dataclass(frozen=True)
class Compiled:
    engine: Engine
    deviation: Deviation
    path: Path


def compile_engine(
    models: ModelSet,
    name: str,
    tuning: Sequence[Crops],
    checking: Sequence[Crops],
    discarded: Callable[[str], None] = lambda why: None,
) -> Compiled:
    """The back end may adapt to the faces in `tuning`, and never sees those in `checking`.

    Raises:
        EngineError: The back end is missing, cannot build these models, or fails the check.
    """
    backend = open_backend(name)
    expected = plain_engine(models).infer(checking)
    try:
        for built in backend.build(models, tuning):
            engine = as_engine(built, name, backend, models)
            deviation = _deviation(engine, checking, expected)
            if deviation.passes():
                break
            discarded(
                f"Discarded the {name} engine in {built.precision}: its error is {deviation}."
            )
        else:
            built = None
    except Exception as error:  # The libraries' errors share no narrower base.
        raise EngineError(
            f"The {name} back end cannot build these models ({first_line(error)}). "
            "Try another --backend."
        ) from error
    if built is None:
        raise EngineError(
            f"No {name} engine is within a mean of {MEAN_LIMIT} and a worst case of {WORST_LIMIT} "
            "levels of the fp32 models. Try another --backend."
        )
    return Compiled(engine, deviation, store(built, engine, backend))


def faces_per_second(engine: Engine, faces: Sequence[Crops], batch: int) -> float:
    """The best of several rounds, since a shared machine only ever slows one."""
    some = [faces[index % len(faces)] for index in range(batch)]
    rates: list[float] = []
    end = time.perf_counter() + _TIMED_S
    while len(rates) < 3 or time.perf_counter() < end:
        start = time.perf_counter()
        engine.infer(some)
        rates.append(batch / (time.perf_counter() - start))
    return float(np.quantile(rates, 0.9))


def _deviation(engine: Engine, faces: Sequence[Crops], expected: np.ndarray) -> Deviation:
    ends = np.cumsum([0, *_BATCH_SIZES, len(faces)])
    parts = [engine.infer(faces[start:end]) for start, end in pairwise(ends)]
    return Deviation.between(np.concatenate(parts), expected)
