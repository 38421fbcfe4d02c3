"""The action unit catalogue, the error types and safe file writing."""

from .catalogue import AU_NAMES, MAX_INTENSITY
from .errors import DamagedInputError, FacslineError, InputError, ModelError, OutputError
from .version import VERSION

__all__ = [
    "AU_NAMES",
    "MAX_INTENSITY",
    "VERSION",
    "DamagedInputError",
    "FacslineError",
    "InputError",
    "ModelError",
    "OutputError",
]
