"""The CUDA back end, in plain torch: fp16, same-shaped networks fused, and CUDA graphs."""

import io
from collections.abc import Iterator, Sequence

import numpy as np
import onnx

from ..engine import Crops, Run
from ..graphs import simplified
from ..model_set import ModelSet
from . import Built, gpu
from .gpu import MAX_BATCH, environment
from .torch_graph import Ensemble

__all__ = ["MAX_BATCH", "build", "environment", "load"]


def build(models: ModelSet, faces: Sequence[Crops]) -> Iterator[Built]:
    graphs = [simplified(part.model.network).SerializeToString() for part in models.parts]
    content = io.BytesIO()
    np.savez(content, *(np.frombuffer(graph, np.uint8) for graph in graphs))
    yield Built("fp16", content.getvalue())


def load(content: bytes, models: ModelSet) -> Run:
    # A CUDA graph cannot be stored, so it is captured at each start.
    graphs = [onnx.load_from_string(g.tobytes()) for g in np.load(io.BytesIO(content)).values()]
    module = Ensemble(graphs, models, fuse=True).to(gpu.DEVICE)
    return gpu.Runner(module, models.pixels, MAX_BATCH, graphs=True)
