"""The action unit catalogue, the error types, and reading and writing files."""

from .catalogue import ACTIVE, AU_NAMES, MAX_INTENSITY, au_name
from .clock import clock_seconds
from .errors import (
    DamagedInputError,
    EngineError,
    FacslineError,
    InputError,
    LabelError,
    ModelError,
    OutageError,
    OutputError,
    Problem,
    TrainingError,
    install_line,
)
from .version import VERSION

__all__ = [
    "ACTIVE",
    "AU_NAMES",
    "MAX_INTENSITY",
    "VERSION",
    "DamagedInputError",
    "EngineError",
    "FacslineError",
    "InputError",
    "LabelError",
    "ModelError",
    "OutageError",
    "OutputError",
    "Problem",
    "TrainingError",
    "au_name",
    "clock_seconds",
    "install_line",
]
