"""Runs the landmark network on a GPU, in batches across faces and across the sources' threads."""

import threading
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ...engines.backends import gpu
from ...engines.backends.torch_graph import Fused, Program
from ...engines.tflite import to_onnx
from ...facs import EngineError
from ..picture import Pixels
from .litert import Network, Outputs

_MAX_BATCH = 16
_TOLERANCE_PX = 0.25
"""In the 192 px patch."""


class GpuNetwork:
    """Stands in for `reference`. One serves any number of threads."""

    def __init__(self, reference: Network) -> None:
        self.size = size = reference.size
        # In fp16, a landmark would move in steps of an eighth of a pixel.
        network = Fused([Program.of(to_onnx(reference.content))], torch.float32).to(gpu.DEVICE)

        def module(rows: Tensor) -> Tensor:
            outputs: Tensor = network(
                rows.float().view(-1, size, size, 3).permute(0, 3, 1, 2) / 255
            )
            return outputs

        # cuDNN would otherwise round as coarsely, to TF32. The graphs keep what they captured.
        with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
            self._runner = gpu.Runner(module, 3 * size * size, _MAX_BATCH, graphs=True)
        self._waiting: deque[tuple[Pixels, Future[NDArray[np.float32]]]] = deque()
        self._turn = threading.Lock()
        patch = (np.indices((size, size, 3)).prod(axis=0) // 64 % 256).astype(np.uint8)
        ((ours, _),), ((theirs, _),) = self.each([patch]), reference.each([patch])
        if not np.abs(ours - theirs.ravel()).max() < _TOLERANCE_PX:
            raise EngineError("This GPU places landmarks wrongly. Use --backend cpu.")

    def each(self, patches: Sequence[Pixels]) -> list[Outputs]:
        """No thread waits for a batch to fill. It takes along what gathered during the last one."""
        requests = [(patch, Future[NDArray[np.float32]]()) for patch in patches]
        self._waiting.extend(requests)
        while not all(answer.done() for _, answer in requests):
            with self._turn:
                self._serve()
        return [np.split(answer.result(), [-1]) for _, answer in requests]

    def _serve(self) -> None:
        taken = [self._waiting.popleft() for _ in range(min(len(self._waiting), _MAX_BATCH))]
        if not taken:
            return
        try:
            rows = self._runner([np.array([patch for patch, _ in taken])])
            for (_, answer), row in zip(taken, rows, strict=True):
                answer.set_result(row)
        except BaseException as error:
            for _, answer in taken:
                answer.set_exception(error)
