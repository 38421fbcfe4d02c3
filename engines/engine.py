"""What the pipeline needs from a back end: one call that reads every AU of a batch of faces."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .model_file import CropSpec
from .model_set import ModelSet

Crops = Mapping[CropSpec, NDArray[np.uint8]]
"""One face, cut in each way that a model asks for."""
Batch = Sequence[NDArray[np.uint8]]
"""A (faces, size, size) array for each of a model set's `specs`."""
Run = Callable[[Batch], NDArray[np.float32]]
"""Gives the outputs of all the set's parts, side by side. Several threads may call it at once."""


@dataclass(frozen=True)
class Engine:
    models: ModelSet
    run: Run
    backend: str = "cpu"
    precision: str = "fp32"
    max_batch: int = 8
    """The most faces that are worth one call. On a CPU, more would leave the cache."""
    sha256: str | None = None
    """Of what `compile` made. None for models that run as they are stored."""

    def __str__(self) -> str:
        return f"{self.backend} ({self.precision}, {'compiled' if self.sha256 else 'not compiled'})"

    @property
    def on_gpu(self) -> bool:
        return self.backend != "cpu"

    def infer(self, faces: Sequence[Crops]) -> NDArray[np.float64]:
        """(faces, AUs) intensities, not yet clipped. No face affects another's."""
        intensities = np.empty((len(faces), len(self.models.aus)))
        for start in range(0, len(faces), self.max_batch):
            some = slice(start, start + self.max_batch)
            batch = [np.array([face[spec] for face in faces[some]]) for spec in self.models.specs]
            intensities[some] = self.run(batch)[:, self.models.columns]
        return intensities
