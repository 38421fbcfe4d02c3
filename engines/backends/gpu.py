"""What the GPU back ends and the landmark network share: the device, and the way to it and back."""

import threading
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ...facs import EngineError
from ..engine import Batch

DEVICE = torch.device("cuda", 0)
"""CUDA_VISIBLE_DEVICES chooses which GPU this is."""
MAX_BATCH = 256

_WARM_UPS = 3


def environment() -> dict[str, str]:
    if not torch.version.cuda:
        raise EngineError(
            "This build of torch has no CUDA. Install one that has, as "
            "https://pytorch.org/get-started/ shows, or use --backend cpu."
        )
    if not torch.cuda.is_available():
        raise EngineError(
            "torch finds no NVIDIA GPU. Install a driver with which nvidia-smi lists one, "
            "or use --backend cpu."
        )
    major, minor = torch.cuda.get_device_capability(DEVICE)
    return {
        "torch": str(torch.__version__),
        "cuda": torch.version.cuda,
        "cudnn": str(torch.backends.cudnn.version()),
        "device": f"{torch.cuda.get_device_name(DEVICE)} (sm_{major}{minor})",
    }


@dataclass(frozen=True)
class _Plan:
    """All that one size of batch needs."""

    rows: int
    compute: Callable[[], Tensor]


class Runner:
    """Runs a module on rows of pixels. A batch is padded to the next size that has a plan."""

    def __init__(
        self, module: Callable[[Tensor], Tensor], width: int, most: int, graphs: bool
    ) -> None:
        """The module takes (rows, width) in fp16. With `graphs`, a batch costs one launch."""
        self._lock = threading.Lock()
        self._stream = torch.cuda.Stream(DEVICE)
        self._sent = torch.zeros((most, width), dtype=torch.uint8).pin_memory()
        with torch.no_grad(), torch.cuda.stream(self._stream):
            self._pixels = self._sent.to(DEVICE)
            sizes = sorted({min(4**power, most) for power in range(most.bit_length())})
            self._plans = [self._plan(module, rows, graphs) for rows in sizes]
            self._received = self._plans[-1].compute().cpu().pin_memory()

    def __call__(self, batch: Batch) -> NDArray[np.float32]:
        count = len(batch[0])
        plan = next(plan for plan in self._plans if plan.rows >= count)
        with self._lock, torch.no_grad(), torch.cuda.stream(self._stream):
            rows = [pixels.reshape(count, -1) for pixels in batch]
            np.concatenate(rows, axis=1, out=self._sent.numpy()[:count])
            self._pixels[:count].copy_(self._sent[:count], non_blocking=True)
            self._received[:count].copy_(plan.compute()[:count], non_blocking=True)
            self._stream.synchronize()
            return np.array(self._received.numpy()[:count])

    def _plan(self, module: Callable[[Tensor], Tensor], rows: int, graphs: bool) -> _Plan:
        def compute() -> Tensor:
            return module(self._pixels[:rows].half())

        if not graphs:
            return _Plan(rows, compute)
        # cuDNN picks its kernels and allocates on the first calls, which a capture cannot hold.
        for _ in range(_WARM_UPS):
            compute()
        graph = torch.cuda.CUDAGraph()
        # Another thread may be using the GPU meanwhile.
        with torch.cuda.graph(graph, stream=self._stream, capture_error_mode="thread_local"):
            output = compute()

        def replay() -> Tensor:
            graph.replay()
            return output

        return _Plan(rows, replay)
