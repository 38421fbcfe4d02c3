"""Runs models as they are stored, in fp32 on ONNX Runtime. Every engine is checked against this."""

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from ..facs import ModelError
from .engine import Batch, Engine
from .model_file import Model
from .model_set import ModelSet


def open_session(network: bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # The pipeline's stages fill the cores already; a pool here would spin against them.
    options.intra_op_num_threads = 1
    # Batch sizes vary, and a memory plan would be kept for each.
    options.enable_mem_pattern = False
    options.log_severity_level = 4
    onnxruntime.disable_telemetry_events()
    return onnxruntime.InferenceSession(
        network, options, providers=["CPUExecutionProvider"], enable_fallback=False
    )


def as_input(crops: NDArray[np.uint8]) -> NDArray[np.float32]:
    """(faces, size, size) grey crops, in the form that a model's network takes."""
    return crops[:, None].astype(np.float32)


class ModelRunner:
    def __init__(self, model: Model) -> None:
        self.model = model
        size = model.crop.size_px
        try:
            self._session = open_session(model.network)
            trial = self.infer(np.zeros((1, size, size), np.uint8))
        except Exception as error:  # ONNX Runtime's errors share no narrower base.
            raise ModelError("The model's network cannot be run. Make the model again.") from error
        if trial.shape != (1, len(model.aus)) or not np.isfinite(trial).all():
            raise ModelError("The model does not give one number for each AU. Make it again.")

    def infer(self, crops: NDArray[np.uint8]) -> NDArray[np.float32]:
        """(faces, AUs) intensities, not yet clipped."""
        intensities: NDArray[np.float32]
        (intensities,) = self._session.run(None, {"crops": as_input(crops)})
        return intensities


def plain_engine(models: ModelSet) -> Engine:
    runners = [(ModelRunner(part.model), part.crop_index) for part in models.parts]

    def run(batch: Batch) -> NDArray[np.float32]:
        return np.hstack([runner.infer(batch[crop]) for runner, crop in runners])

    return Engine(models, run)
