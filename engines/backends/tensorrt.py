"""The TensorRT back end: the CUDA back end's module, as one fp16 engine with a dynamic batch."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import torch
import torch_tensorrt

# torch-tensorrt decides which package this name stands for, so it comes second.
import tensorrt  # isort: skip

from ..engine import Crops, Run
from ..graphs import simplified
from ..model_set import ModelSet
from . import Built, gpu
from .gpu import MAX_BATCH
from .torch_graph import Ensemble

_USUAL_BATCH = 16
_FILE = "engine.pt2"


def environment() -> dict[str, str]:
    versions = {"torch-tensorrt": torch_tensorrt.__version__, "tensorrt": tensorrt.__version__}
    return gpu.environment() | versions


def convert(models: ModelSet, **options: object) -> torch.fx.GraphModule:
    graphs = [simplified(part.model.network) for part in models.parts]
    # TensorRT does its own fusing. The precision follows the module's, so none is named.
    module = Ensemble(graphs, models, fuse=False).to(gpu.DEVICE).eval()
    converted: torch.fx.GraphModule = torch_tensorrt.compile(
        module,
        ir="dynamo",
        arg_inputs=[_rows(models)],
        require_full_compilation=True,
        min_block_size=1,
        # Without this the result is a bare engine, which `save` refuses.
        enable_resource_partitioning=True,
        **options,
    )
    return converted


def build(models: ModelSet, faces: Sequence[Crops]) -> Iterator[Built]:
    # It warns that the engine will refuse a batch of 1, and then builds one that takes it.
    with tempfile.TemporaryDirectory() as folder, torch_tensorrt.logging.errors():
        path = Path(folder, _FILE)
        torch_tensorrt.save(convert(models), str(path), arg_inputs=[_rows(models)], retrace=False)
        content = path.read_bytes()
    yield Built("fp16", content)


def load(content: bytes, models: ModelSet) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, _FILE).write_bytes(content)
        module = torch_tensorrt.load(str(Path(folder, _FILE))).module()
    return gpu.Runner(module, models.pixels, MAX_BATCH, graphs=False)


def _rows(models: ModelSet) -> object:
    return torch_tensorrt.Input(
        min_shape=(1, models.pixels),
        opt_shape=(_USUAL_BATCH, models.pixels),
        max_shape=(MAX_BATCH, models.pixels),
        dtype=torch.float16,
        name="rows",
    )
