"""Reads action unit intensities from files, cameras, streams and arrays."""

from .pipeline import Analyzer, analyze
from .results import Box, Face, FrameResult, Status

__all__ = ["Analyzer", "Box", "Face", "FrameResult", "Status", "analyze"]
