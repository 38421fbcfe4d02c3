"""Finds faces, fits their landmarks and follows them through time."""

from .mesh import Landmarks
from .tracker import FaceNetworks, Tracker

__all__ = ["FaceNetworks", "Landmarks", "Tracker"]
