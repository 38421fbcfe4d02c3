"""The action unit catalogue, the error types and safe file writing."""

from .catalogue import AU_NAMES, MAX_INTENSITY, au_name
from .errors import (
    DamagedInputError,
    EngineError,
    FacslineError,
    InputError,
    LabelError,
    ModelError,
    OutageError,
    OutputError,
    TrainingError,
    install_line,
)
from .version import VERSION

__all__ = [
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
    "TrainingError",
    "au_name",
    "install_line",
]
