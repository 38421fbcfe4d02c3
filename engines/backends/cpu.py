"""The CPU back end: all the models in one optimised ONNX graph, in int8 where that is accurate."""

import platform
from collections.abc import Iterator, Sequence

import cv2
import numpy as np
import onnxruntime
from numpy.typing import NDArray

from ..engine import Batch, Crops, Engine, Run
from ..model_set import ModelSet
from ..plain import as_input, open_session
from . import Built

MAX_BATCH = Engine.max_batch

_FEATURES = 512
"""OpenCV numbers a processor's features below this."""


def environment() -> dict[str, str]:
    # The instructions decide how int8 sums round, and whether they overflow.
    features = map(cv2.getHardwareFeatureName, filter(cv2.checkHardwareSupport, range(_FEATURES)))
    names = " ".join(name for name in features if name.startswith(("AVX", "NEON")))
    return {"onnxruntime": onnxruntime.__version__, "device": f"{platform.machine()} {names}"}


def build(models: ModelSet, faces: Sequence[Crops]) -> Iterator[Built]:
    # Imported here, since loading an engine must not wait for onnx.
    from ..graphs import joined, simplified
    from .int8 import quantised

    graphs = [simplified(part.model.network) for part in models.parts]
    inputs = [part.crop_index for part in models.parts]
    small = [
        quantised(graph, np.array([face[part.model.crop] for face in faces]))
        for graph, part in zip(graphs, models.parts, strict=True)
    ]
    if any(small):
        mixed = [int8 or fp32 for int8, fp32 in zip(small, graphs, strict=True)]
        yield Built("int8", joined(mixed, inputs).SerializeToString())
    yield Built("fp32", joined(graphs, inputs).SerializeToString())


def load(content: bytes, models: ModelSet) -> Run:
    session = open_session(content)

    def run(batch: Batch) -> NDArray[np.float32]:
        feed = {f"crops{index}": as_input(crops) for index, crops in enumerate(batch)}
        return np.asarray(session.run(None, feed)[0])

    return run
