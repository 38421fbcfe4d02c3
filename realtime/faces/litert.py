"""Runs one of MediaPipe's face networks on LiteRT."""

import re
import struct
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import cv2
import numpy as np
from ai_edge_litert.interpreter import Interpreter
from numpy.typing import NDArray

from ...facs import ModelError
from ..picture import Pixels

_FOLDER = Path(__file__).with_name("networks")
FAR_PX = 192

Outputs = list[NDArray[np.float32]]


class PatchNetwork(Protocol):
    size: int

    def each(self, patches: Sequence[Pixels]) -> list[Outputs]: ...


class Network:
    """A network that takes one square RGB patch. Each thread needs its own."""

    def __init__(self, name: str, black: float, shape: tuple[int, int] | None = None) -> None:
        """`black` is the input value for black; white is 1.

        With `shape`, in multiples of 32, the far detector takes that many rows and columns.
        """
        try:
            self.content = (_FOLDER / f"{name}.tflite").read_bytes()
            content = _reshaped(self.content, *shape) if shape else self.content
            self._interpreter = Interpreter(model_content=content, num_threads=1)
        except (OSError, ValueError) as error:
            raise ModelError(
                f"The face network {name} is missing or damaged. Install facsline again with pip."
            ) from error
        (patch,) = self._interpreter.get_input_details()
        if shape:
            self._interpreter.resize_tensor_input(patch["index"], (1, *shape, 3))
        self._interpreter.allocate_tensors()
        self.size = max(shape or patch["shape"].tolist())
        self._input = self._interpreter.tensor(patch["index"])
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]
        self._black, self._gain = black, (1 - black) / 255

    def each(self, patches: Sequence[Pixels]) -> list[Outputs]:
        return [self(patch) for patch in patches]

    def __call__(self, patch: Pixels) -> Outputs:
        cv2.addWeighted(patch, self._gain, patch, 0, self._black, self._input()[0], cv2.CV_32F)
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(index) for index in self._outputs]


def _reshaped(content: bytes, rows: int, columns: int) -> bytes:
    """The far detector is convolutional, but stores the sizes to which it enlarges three layers."""
    sizes = {
        struct.pack("<3i", 8, FAR_PX // stride, FAR_PX // stride): (
            struct.pack("<3i", 8, rows // stride, columns // stride)
        )
        for stride in (16, 8, 4)
    }
    return re.sub(b"|".join(map(re.escape, sizes)), lambda old: sizes[old[0]], content)
