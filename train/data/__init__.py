"""Labelled video: the label formats, and the faces that the labels belong to. Loads no torch."""

from .crops import CropCache
from .dataset import LabelledClip, place_labels
from .find import SAMPLE, read_labels

__all__ = ["SAMPLE", "CropCache", "LabelledClip", "place_labels", "read_labels"]
