"""The CPU back end, on ONNX Runtime."""

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from ..facs import ModelError
from .model_file import Model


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


class CpuEngine:
    backend = "cpu"
    max_batch = 8
    """Past this, a batch's activations leave the cache and each face costs more."""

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
        intensities: NDArray[np.float32]
        (intensities,) = self._session.run(None, {"crops": crops[:, None].astype(np.float32)})
        return intensities
