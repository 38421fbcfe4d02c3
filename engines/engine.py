"""What the pipeline needs from a back end."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from .model_file import Model


class Engine(Protocol):
    model: Model
    backend: str
    """The name that outputs record, such as "cpu"."""
    max_batch: int
    """The most crops that are worth one call. A call may hold more."""

    def infer(self, crops: NDArray[np.uint8]) -> NDArray[np.float32]:
        """Map (faces, size, size) grey crops to (faces, AUs) intensities, not yet clipped.

        A face's values must not depend on the other faces in the batch.
        """
        ...
