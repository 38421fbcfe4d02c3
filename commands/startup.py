"""Loads the pipeline, with the settings that suit a process which does nothing else."""

import gc
import importlib.util
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from ..facs import FacslineError, install_line
from .terminal import say

if TYPE_CHECKING:
    from ..engines import ModelSet
    from ..realtime import Analyzer


EXTRAS = {
    "train": ("torch", "optuna"),
    "clean": ("faiss", "scipy", "sklearn"),
    "parquet": ("pyarrow",),
    "ray": ("ray",),
    "lsl": ("pylsl",),
}


def has_extra(name: str) -> bool:
    return all(map(importlib.util.find_spec, EXTRAS[name]))


def require_extra(name: str) -> None:
    if not has_extra(name):
        raise FacslineError(f"This needs more packages. {install_line(name)}")


def load_models(own: Path | None = None) -> ModelSet:
    """For a command that runs the pipeline's parts itself."""
    return load_analyzer(False, own, backend="plain").engine.models


def load_analyzer(
    smooth: bool, model: Path | None = None, profile: Path | None = None, backend: str = "auto"
) -> Analyzer:
    # On arrays this small, these libraries' thread pools only compete with the pipeline's threads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    import cv2

    from ..realtime import Analyzer

    cv2.setNumThreads(0)
    # Pillow warns of large pictures and odd metadata, and reads both correctly.
    warnings.filterwarnings("ignore", module="PIL")
    # Collecting what the imports made would add a tenth of a second to the exit.
    gc.freeze()
    with silenced_stderr():
        analyzer = Analyzer(smooth=smooth, model=model, profile=profile, backend=backend)
    for why in analyzer.passed_over:
        say(f"Using {analyzer.engine}. {why}", sys.stderr)
    return analyzer


@contextmanager
def silenced_stderr() -> Iterator[None]:
    """LiteRT and liblsl announce themselves there, and have no switch for it."""
    sys.stderr.flush()
    stderr = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)
