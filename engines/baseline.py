"""Measures a face's readings from those of the same person at rest."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from ..facs import MAX_INTENSITY, ModelError
from .cpu import open_session
from .engine_set import Crops, EngineSet
from .model_file import Model

Readings = NDArray[np.float64]
Rule = Callable[[Readings, Readings], Readings]
"""From one model's readings of a face, and of that face at rest, to intensities."""


def subtract(read: Readings, rest: Readings) -> Readings:
    """Stretch each AU's range from `rest` up over the whole scale, so that 5 stays 5."""
    rest = rest.clip(0, MAX_INTENSITY)
    return np.asarray(MAX_INTENSITY * (read - rest) / np.maximum(MAX_INTENSITY - rest, 1e-6))


def rule_of(model: Model) -> Rule:
    """The model's own network for this, which takes the rest as a second input, if it has one."""
    if model.calibration is None:
        return subtract

    def second_input(read: Readings, rest: Readings) -> Readings:
        (intensities,) = session.run(None, {"readings": np.array([[read, rest]], np.float32)})
        return np.asarray(intensities[0], np.float64)

    try:
        session = open_session(model.calibration)
        second_input(*np.zeros((2, len(model.aus)))).reshape(len(model.aus))
    except Exception as error:  # ONNX Runtime's errors share no narrower base.
        raise ModelError("The model's calibration cannot be run. Make the model again.") from error
    return second_input


class Baseline:
    def __init__(self, engines: EngineSet, at_rest: Sequence[Crops]) -> None:
        self._engines = engines
        self._rest = np.median(engines.outputs(at_rest), axis=0)
        self._rules = [(rule_of(engine.model), own) for engine, own in engines.spans.items()]
        self.rest = dict(zip(engines.aus, engines.intensities(self._rest).tolist(), strict=True))
        """What each AU reads in the face at rest."""

    def apply(self, outputs: Readings) -> Readings:
        """One face's row of `EngineSet.outputs`, measured from rest."""
        return np.concatenate([rule(outputs[own], self._rest[own]) for rule, own in self._rules])
