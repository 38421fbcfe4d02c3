"""The back ends, best first. Each is a module that is imported only when it is used."""

import importlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Protocol, cast

from ...facs import EngineError, install_line
from ..engine import Crops, Run
from ..model_set import ModelSet

NAMES = ("tensorrt", "cuda", "cpu")
_PACKAGES = {"tensorrt": ("torch", "torch_tensorrt"), "cuda": ("torch",), "cpu": ()}


@dataclass(frozen=True)
class Built:
    precision: str
    content: bytes


class Backend(Protocol):
    MAX_BATCH: int

    def environment(self) -> dict[str, str]:
        """The library versions and the device. An engine is used only where they are the same.

        Raises:
            EngineError: The device is missing.
        """

    def build(self, models: ModelSet, faces: Sequence[Crops]) -> Iterable[Built]:
        """Engines to try in turn, the fastest first. `faces` show the range of the inputs."""

    def load(self, content: bytes, models: ModelSet) -> Run: ...


def open_backend(name: str) -> Backend:
    """A back end that can run here.

    Raises:
        EngineError: It lacks a package or its device.
    """
    install = install_line(name)
    if missing := [package for package in _PACKAGES[name] if not find_spec(package)]:
        raise EngineError(f"The {name} back end needs {' and '.join(missing)}. {install}")
    try:
        backend = cast(Backend, importlib.import_module(f".{name}", __name__))
    except Exception as error:  # Without a driver, torch-tensorrt raises a bare Exception.
        raise EngineError(
            f"The {name} back end does not load ({first_line(error)}). It needs an NVIDIA GPU "
            f"and its driver. {install}"
        ) from error
    backend.environment()
    return backend


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__
