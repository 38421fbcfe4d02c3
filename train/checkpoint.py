"""Keeps a run's state on disk, so that it goes on after a kill."""

import io
import pickle
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

import torch

from ..facs import TrainingError
from ..facs.files import replacing


class Stateful(Protocol):
    def state_dict(self) -> dict[str, Any]: ...

    def load_state_dict(self, state: dict[str, Any], /) -> object: ...


def save(parts: Sequence[Stateful], path: Path) -> None:
    # On a full disk, torch's own writer raises an error that does not say so.
    content = io.BytesIO()
    torch.save([part.state_dict() for part in parts], content)
    with replacing(path) as partial:
        partial.write_bytes(content.getbuffer())


def resume(parts: Sequence[Stateful], path: Path) -> None:
    """Give `parts` the state that they were saved in, if they were."""
    if not path.exists():
        return
    try:
        for part, state in zip(parts, torch.load(path, "cpu", weights_only=True), strict=True):
            part.load_state_dict(state)
    except (EOFError, OSError, RuntimeError, ValueError, pickle.UnpicklingError) as error:
        raise TrainingError(
            f"The checkpoint {path} is damaged. Delete it to start again."
        ) from error
