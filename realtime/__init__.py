"""Reads action unit intensities from files, cameras, streams and arrays."""

from .pipeline import Analyzer, analyze
from .profile import Profile, load_profile
from .results import Box, Face, FrameResult, Status

__all__ = ["Analyzer", "Box", "Face", "FrameResult", "Profile", "Status", "analyze", "load_profile"]
