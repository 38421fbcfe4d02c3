"""Several models as one: the shipped model, and a user's own for some of the AUs."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from ..facs import ModelError
from .model_file import SUFFIX, Model, load_model


@dataclass(frozen=True)
class Part:
    model: Model
    aus: tuple[str, ...]
    """Those of its AUs that no later model reads."""
    crop_index: int
    """Its crop's place in the set's `specs`."""


class ModelSet:
    """Each AU is read by the last model that has it."""

    def __init__(self, models: Sequence[Model]) -> None:
        reader = {au: model for model in models for au in model.aus}
        self.aus = tuple(sorted(reader))
        used = [model for model in models if any(model is each for each in reader.values())]
        self.specs = tuple(dict.fromkeys(model.crop for model in used))
        self.parts = [
            Part(m, tuple(au for au in self.aus if reader[au] is m), self.specs.index(m.crop))
            for m in used
        ]
        last = {au: column for column, au in enumerate(au for model in used for au in model.aus)}
        self.columns = [last[au] for au in self.aus]
        """Where each AU lies among the outputs of all the parts, side by side."""
        self.pixels = sum(spec.size_px**2 for spec in self.specs)
        """In all the crops of one face."""

    @classmethod
    def load(cls, own: str | os.PathLike[str] | None = None) -> Self:
        """The shipped model, and any at the path `own`."""
        return cls([load_model(), *([] if own is None else load_models(own))])

    @property
    def sha256(self) -> str:
        """The model's hash, or for several, the hash of their hashes."""
        hashes = [part.model.sha256 for part in self.parts]
        return (
            hashes[0] if len(hashes) == 1 else hashlib.sha256(" ".join(hashes).encode()).hexdigest()
        )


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
