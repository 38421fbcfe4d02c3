"""Loads the pipeline, with the settings that suit a process which does nothing else."""

import gc
import importlib.util
import os
import sys
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

from ..facs import FacslineError

if TYPE_CHECKING:
    from ..realtime import Analyzer


_EXTRAS = {
    "train": ("torch", "onnx", "onnxscript", "optuna"),
    "clean": ("faiss", "jinja2", "onnx", "scipy", "sklearn"),
}


def require_extra(name: str) -> None:
    if not all(map(importlib.util.find_spec, _EXTRAS[name])):
        raise FacslineError(
            f"This needs more packages. In facsline's folder, run: pip install -e '.[{name}]'"
        )


def load_analyzer(
    smooth: bool, model: Path | None = None, profile: Path | None = None
) -> "Analyzer":
    # On arrays this small, these libraries' thread pools only compete with the pipeline's threads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    import cv2

    from ..realtime import Analyzer

    cv2.setNumThreads(0)
    # Pillow warns of large pictures and odd metadata, and reads both correctly.
    warnings.filterwarnings("ignore", module="PIL")
    # Collecting what the imports made would add a tenth of a second to the exit.
    gc.freeze()
    # LiteRT announces itself on stderr, and has no switch for it.
    sys.stderr.flush()
    stderr = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        return Analyzer(smooth=smooth, model=model, profile=profile)
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)
