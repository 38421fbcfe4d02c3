"""Runs one of MediaPipe's face networks on LiteRT."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np
from ai_edge_litert.interpreter import Interpreter
from numpy.typing import NDArray

from ...facs import ModelError
from ..picture import Pixels

_FOLDER = Path(__file__).with_name("networks")

Outputs = list[NDArray[np.float32]]


class PatchNetwork(Protocol):
    size: int

    def each(self, patches: Sequence[Pixels]) -> list[Outputs]: ...


class Network:
    """A network that takes one square RGB patch. Each thread needs its own."""

    def __init__(self, name: str, black: float) -> None:
        """`black` is the input value for black; white is 1."""
        try:
            self.content = (_FOLDER / f"{name}.tflite").read_bytes()
            self._interpreter = Interpreter(model_content=self.content, num_threads=1)
        except (OSError, ValueError) as error:
            raise ModelError(
                f"The face network {name} is missing or damaged. Install facsline again with pip."
            ) from error
        self._interpreter.allocate_tensors()
        (patch,) = self._interpreter.get_input_details()
        self.size = int(patch["shape"][1])
        self._input = self._interpreter.tensor(patch["index"])
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]
        self._black = np.float32(black)
        self._gain = np.float32((1 - black) / 255)

    def each(self, patches: Sequence[Pixels]) -> list[Outputs]:
        return [self(patch) for patch in patches]

    def __call__(self, patch: Pixels) -> Outputs:
        np.multiply(patch, self._gain, out=self._input()[0])
        if self._black:
            self._input()[0] += self._black
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(index) for index in self._outputs]
