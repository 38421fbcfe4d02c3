"""The model file and the back ends that run it. Nothing imported here loads torch."""

from .cpu import CpuEngine
from .engine import Engine
from .engine_set import Crops, EngineSet, load_models
from .model_file import DEFAULT_MODEL, CropSpec, Model, load_model, save_model

__all__ = [
    "DEFAULT_MODEL",
    "CpuEngine",
    "CropSpec",
    "Crops",
    "Engine",
    "EngineSet",
    "Model",
    "load_model",
    "load_models",
    "save_model",
]
