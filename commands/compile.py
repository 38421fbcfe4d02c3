"""`facsline compile`."""

import itertools
import threading
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ..facs import EngineError
from .options import OwnModels
from .startup import load_models
from .terminal import say

if TYPE_CHECKING:
    from ..engines import Crops, ModelSet

_FRAMES, _EVERY = 600, 20
_VARIED = 800


def compile(
    backend: Annotated[
        Literal["auto", "tensorrt", "cuda", "cpu"],
        typer.Option(case_sensitive=False, help="auto takes the best that this machine has."),
    ] = "auto",
    model: OwnModels = None,
) -> None:
    """Make the models into one checked engine, which process and live then use."""
    models = load_models(model)
    from ..engines import plain_engine
    from ..engines.backends import open_backend
    from ..engines.check import MEAN_LIMIT, WORST_LIMIT
    from ..engines.compiler import compile_engine, faces_per_second

    *better, last = _candidates() if backend == "auto" else [backend]
    open_backend(last)
    tuning, checking = check_faces(models)

    for name in (*better, last):
        say(f"Compiling {len(models.aus)} AUs for {name}.")
        try:
            compiled = compile_engine(models, name, tuning, checking, say)
            break
        except EngineError as error:
            if name == last:
                raise
            say(str(error))
    engine = compiled.engine
    say(
        f"Error against fp32 on {len(checking)} faces, in levels: {compiled.deviation} "
        f"(the limits are {MEAN_LIMIT} and {WORST_LIMIT})."
    )
    before, after = (
        faces_per_second(each, checking, each.max_batch) for each in (plain_engine(models), engine)
    )
    say(f"Faces a second: {before:,.0f} before, {after:,.0f} after.")
    say(f"Wrote {compiled.path}")
    same = " with the same --model" if model else ""
    say(f"process and live{same} can now use {engine}.")


def _candidates() -> list[str]:
    from ..engines.backends import NAMES, open_backend

    names = []
    for name in NAMES:
        try:
            open_backend(name)
            names.append(name)
        except EngineError as error:
            say(f"Not {name}: {error}")
    return names


def check_faces(models: ModelSet) -> tuple[list[Crops], list[Crops]]:
    """Faces to tune on and faces to check on, from different heads of the bundled sample."""
    from ..engines.check import varied
    from ..realtime.faces import FaceNetworks
    from ..realtime.measure import measure_frames
    from ..realtime.sources import as_source
    from ..train.data import SAMPLE

    networks = FaceNetworks()
    halves: tuple[list[Crops], list[Crops]] = ([], [])
    for video, faces in zip(sorted(SAMPLE.glob("*.mp4")), itertools.cycle(halves)):
        frames = itertools.islice(as_source(video).frames(threading.Event()), 0, _FRAMES, _EVERY)
        for _, found in measure_frames(frames, networks, models.specs, ()):
            faces += [crops for _, crops in found if crops]
    return varied(halves[0], _VARIED), halves[1] + varied(halves[1], _VARIED)
