"""Decides where trained models go, so that none replaces or shadows an earlier one."""

import itertools
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from ..engines import load_model
from ..engines.model_file import SUFFIX
from ..engines.model_set import model_files
from ..facs import OutputError

_DEFAULT = "facsline-models"


def model_path(folder: Path, aus: Sequence[str]) -> Path:
    return folder / f"{'-'.join(aus)}{SUFFIX}"


def choose_folder(out: Path | None, keys: Mapping[tuple[str, ...], str]) -> Path:
    """`out`, or the first default folder that is free for the runs with these AUs and keys."""
    if out is None:
        names = (f"{_DEFAULT}-{n}" if n > 1 else _DEFAULT for n in itertools.count(1))
        return next(folder for folder in map(Path, names) if not _in_the_way(folder, keys))
    if earlier := _in_the_way(out, keys):
        raise OutputError(
            f"{earlier} is an earlier model, and is kept. Choose another --out, or move it away."
        )
    return out


def _in_the_way(folder: Path, keys: Mapping[tuple[str, ...], str]) -> Path | None:
    """A model for one of the AUs, or under one of the names, that these runs did not make."""
    ours = {model_path(folder, aus): key for aus, key in keys.items()}
    for path in model_files(folder) if os.path.isdir(folder) else []:
        model = load_model(path)
        if path in ours:
            if model.origin.get("run") != ours[path]:
                return path
        elif any(au in model.aus for aus in keys for au in aus):
            return path
    return None
