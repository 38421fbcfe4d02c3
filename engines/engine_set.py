"""Runs several models as one: the shipped model, and a user's own for some of the AUs."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..facs import ModelError
from .engine import Engine
from .model_file import SUFFIX, CropSpec, Model, load_model

Crops = Mapping[CropSpec, NDArray[np.uint8]]
"""One face, cut in each way that a model asks for."""


class EngineSet:
    """Each AU is read by the last engine that has it."""

    def __init__(self, engines: Sequence[Engine]) -> None:
        reader = {au: engine for engine in engines for au in engine.model.aus}
        self.aus = tuple(sorted(reader))
        self.parts = {
            engine: aus
            for engine in engines
            if (aus := tuple(au for au in self.aus if reader[au] is engine))
        }
        """The engines in use, with the AUs that each reads."""
        self.specs = tuple(dict.fromkeys(engine.model.crop for engine in self.parts))
        self.backend = engines[0].backend
        self.max_batch = engines[0].max_batch
        self._columns = [
            (engine, [engine.model.aus.index(au) for au in aus], [self.aus.index(au) for au in aus])
            for engine, aus in self.parts.items()
        ]

    @property
    def sha256(self) -> str:
        """The model's hash, or for several, the hash of their hashes."""
        hashes = [engine.model.sha256 for engine in self.parts]
        return (
            hashes[0] if len(hashes) == 1 else hashlib.sha256(" ".join(hashes).encode()).hexdigest()
        )

    def infer(self, faces: Sequence[Crops]) -> NDArray[np.float64]:
        """(faces, AUs) intensities, not yet clipped."""
        intensities = np.empty((len(faces), len(self.aus)))
        if faces:
            crops = {spec: np.stack([face[spec] for face in faces]) for spec in self.specs}
            for engine, own, shared in self._columns:
                intensities[:, shared] = engine.infer(crops[engine.model.crop])[:, own]
        return intensities


def model_files(folder: Path) -> list[Path]:
    """The models in a folder, less the hidden files that a Mac leaves beside them."""
    found = folder.glob(f"*{SUFFIX}")
    return sorted(path for path in found if not path.name.startswith("."))


def load_models(path: str | os.PathLike[str]) -> list[Model]:
    """The models of a folder that `facsline train` wrote to, or the one in a file.

    Raises:
        ModelError: There is none, one cannot be read, or two read the same AU.
    """
    files = model_files(Path(path)) if os.path.isdir(path) else [Path(path)]
    if not files:
        raise ModelError(f"{path} holds no {SUFFIX} file. Give the folder that train wrote to.")
    models = {file: load_model(file) for file in files}
    owners: dict[str, Path] = {}
    for file, model in models.items():
        for au in model.aus:
            if (other := owners.setdefault(au, file)) != file:
                raise ModelError(f"{other} and {file} both read {au}. Move one of them away.")
    return list(models.values())
