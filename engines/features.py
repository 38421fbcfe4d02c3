"""Opens up a model's last hidden layer. Needs onnx, and no torch."""

import numpy as np
import onnx
from numpy.typing import NDArray

from .model_file import Model
from .plain import as_input, open_session


class FeatureReader:
    def __init__(self, model: Model) -> None:
        graph = onnx.load_from_string(model.network)
        *_, output_layer = (node for node in graph.graph.node if node.op_type == "Conv")
        graph.graph.output.add(name=output_layer.input[0])
        self._session = open_session(graph.SerializeToString())

    def read(self, crops: NDArray[np.uint8]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """(faces, features), and the (faces, AUs) intensities made from them, not yet clipped."""
        intensities, features = self._session.run(None, {"crops": as_input(crops)})
        return features.reshape(len(crops), -1), intensities
