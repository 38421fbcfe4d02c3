"""Keeps compiled engines, and finds the one that suits the models and this machine.

A file is the SHA-256 of the rest, a line of JSON, and the back end's own content.
"""

import hashlib
import json
import os
from collections.abc import Callable
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from ..facs import VERSION, EngineError, OutputError
from ..facs.files import replacing
from .backends import NAMES, Backend, Built, first_line, open_backend
from .check import Deviation
from .engine import Crops, Engine
from .model_set import ModelSet
from .plain import plain_engine

CHOICES = ("auto", *NAMES, "plain")

_VERSION = 1
"""Raise it when an engine's content changes. Older files are then stale, and are made again."""
_DIGEST_BYTES = 32


def engine_folder() -> Path:
    return Path(os.environ.get("FACSLINE_CACHE") or user_cache_path("facsline"), "engines")


def as_engine(built: Built, name: str, backend: Backend, models: ModelSet) -> Engine:
    run = backend.load(built.content, models)
    digest = hashlib.sha256(built.content).hexdigest()
    return Engine(models, run, name, built.precision, backend.MAX_BATCH, digest)


def store(built: Built, engine: Engine, backend: Backend) -> Path:
    """Keep what `engine` was loaded from, once it has passed the check."""
    path, key = _place(engine.backend, backend, engine.models)
    header = {"key": key, "precision": built.precision, "probe": _probe(engine)}
    body = json.dumps(header).encode() + b"\n" + built.content
    try:
        # Loading a TensorRT engine runs what it holds, so no other user may write here.
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with replacing(path) as partial:
            partial.write_bytes(hashlib.sha256(body).digest() + body)
    except OSError as error:
        raise OutputError(
            f"Cannot write {path}: {error.strerror}. Set FACSLINE_CACHE to a folder with room."
        ) from error
    return path


def choose_engine(
    models: ModelSet, choice: str = "auto", passed_over: Callable[[str], None] = lambda why: None
) -> Engine:
    """The best compiled engine that `choice` allows, or else the models as they are.

    `passed_over` is told why each compiled engine of these models could not be used.

    Raises:
        EngineError: A GPU back end was chosen, and cannot be had.
    """
    if choice not in CHOICES:
        raise ValueError(f"backend must be one of {', '.join(CHOICES)}, got {choice!r}")
    if choice in ("tensorrt", "cuda"):
        return _load(choice, models)
    for name in NAMES:
        # Opening a GPU back end takes seconds, so first see whether it has an engine at all.
        if choice in ("auto", name) and _files(name, models):
            try:
                return _load(name, models)
            except EngineError as error:
                passed_over(str(error))
    return plain_engine(models)


def _load(name: str, models: ModelSet) -> Engine:
    backend = open_backend(name)
    path, key = _place(name, backend, models)

    def unusable(why: str) -> EngineError:
        own = " --model FOLDER" if len(models.parts) > 1 else ""
        return EngineError(f"The {name} engine {why}. Run: facsline compile --backend {name}{own}")

    try:
        content = path.read_bytes()
    except FileNotFoundError:
        stale = "was made for other library versions or another device"
        raise unusable(stale if _files(name, models) else "has not been compiled") from None
    except OSError as error:
        raise unusable(f"cannot be read ({error.strerror})") from error
    body = content[_DIGEST_BYTES:]
    if hashlib.sha256(body).digest() != content[:_DIGEST_BYTES]:
        raise unusable("is damaged")
    line, _, content = body.partition(b"\n")
    header = json.loads(line)
    if header["key"] != key:
        raise unusable("was made for other models or another machine")
    try:
        engine = as_engine(Built(header["precision"], content), name, backend, models)
        read = _probe(engine)
    except Exception as error:  # The libraries' errors share no narrower base.
        raise unusable(f"does not run ({first_line(error)})") from error
    # A driver, which the key cannot name, may have changed since the check.
    if not Deviation.between(np.array(read), np.array(header["probe"])).passes():
        raise unusable("no longer gives the models' values")
    return engine


def _probe(engine: Engine) -> list[list[float]]:
    """The readings of a fixed pattern, which a broken engine would not repeat."""
    face: Crops = {
        spec: (128 + 60 * np.sin(np.indices([spec.size_px] * 2).prod(0) / 90)).astype(np.uint8)
        for spec in engine.models.specs
    }
    return list(engine.infer([face]).tolist())


def _place(name: str, backend: Backend, models: ModelSet) -> tuple[Path, dict[str, object]]:
    key: dict[str, object] = {"version": _VERSION, "facsline": VERSION, "backend": name}
    key |= {"models": models.sha256, **backend.environment()}
    digest = hashlib.sha256(json.dumps(key).encode()).hexdigest()
    return engine_folder() / f"{models.sha256[:16]}-{name}-{digest[:16]}.engine", key


def _files(name: str, models: ModelSet) -> list[Path]:
    try:
        return list(engine_folder().glob(f"{models.sha256[:16]}-{name}-*.engine"))
    except OSError:
        return []
