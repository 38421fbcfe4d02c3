"""Runs one of MediaPipe's face networks on LiteRT."""

import re
import struct
import threading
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
    """A network that takes one RGB patch. Any number of threads may share it."""

    def __init__(self, name: str, black: float, shape: tuple[int, int] | None = None) -> None:
        """`black` is the input value for black; white is 1.

        With `shape`, in multiples of 32, the far detector takes that many rows and columns.
        """
        self._black, self._gain, self._shape = black, (1 - black) / 255, shape
        try:
            self.content = (_FOLDER / f"{name}.tflite").read_bytes()
            self._idle = [self._load()]
        except (OSError, ValueError) as error:
            raise ModelError(
                f"The face network {name} is missing or damaged. Install facsline again with pip."
            ) from error
        (patch,), outputs = self._idle[0].get_input_details(), self._idle[0].get_output_details()
        self.size = int(max(patch["shape"]))
        self._input, self._outputs = patch["index"], [output["index"] for output in outputs]
        # More copies than cores would only take memory, and push each other from the cache.
        self._copies = threading.Semaphore(cv2.getNumberOfCPUs())

    def each(self, patches: Sequence[Pixels]) -> list[Outputs]:
        return [self(patch) for patch in patches]

    def __call__(self, patch: Pixels) -> Outputs:
        with self._copies:
            try:
                copy = self._idle.pop()
            except IndexError:
                copy = self._load()
            scaled = copy.tensor(self._input)
            cv2.addWeighted(patch, self._gain, patch, 0, self._black, scaled()[0], cv2.CV_32F)
            copy.invoke()
            outputs = [copy.get_tensor(index) for index in self._outputs]
            self._idle.append(copy)
        return outputs

    def _load(self) -> Interpreter:
        content = _reshaped(self.content, *self._shape) if self._shape else self.content
        copy = Interpreter(model_content=content, num_threads=1)
        if self._shape:
            copy.resize_tensor_input(copy.get_input_details()[0]["index"], (1, *self._shape, 3))
        copy.allocate_tensors()
        return copy


def _reshaped(content: bytes, rows: int, columns: int) -> bytes:
    """The far detector is convolutional, but stores the sizes to which it enlarges three layers."""
    sizes = {
        struct.pack("<3i", 8, FAR_PX // stride, FAR_PX // stride): (
            struct.pack("<3i", 8, rows // stride, columns // stride)
        )
        for stride in (16, 8, 4)
    }
    return re.sub(b"|".join(map(re.escape, sizes)), lambda old: sizes[old[0]], content)
