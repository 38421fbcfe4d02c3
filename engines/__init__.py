"""The model file and the back ends that run it. Nothing imported here loads torch or onnx."""

from .cache import choose_engine
from .engine import Crops, Engine
from .model_file import DEFAULT_MODEL, CropSpec, Model, load_model, save_model
from .model_set import ModelSet, load_models
from .plain import ModelRunner, plain_engine

__all__ = [
    "DEFAULT_MODEL",
    "CropSpec",
    "Crops",
    "Engine",
    "Model",
    "ModelRunner",
    "ModelSet",
    "choose_engine",
    "load_model",
    "load_models",
    "plain_engine",
    "save_model",
]
