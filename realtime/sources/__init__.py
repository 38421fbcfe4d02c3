"""Where frames come from: files, cameras, streams and arrays."""

import os
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from ..picture import Pixels
from .arrays import Arrays
from .camera import Camera
from .feed import Feed, State
from .paced import Paced
from .pictures import Pictures
from .source import Frame, Source
from .span import Span, Times
from .still import Still
from .stream import Stream, is_url
from .suffixes import STILL_SUFFIXES, VIDEO_SUFFIXES
from .video_file import VideoFile

__all__ = [
    "STILL_SUFFIXES",
    "VIDEO_SUFFIXES",
    "Feed",
    "Frame",
    "Paced",
    "Pictures",
    "Source",
    "SourceLike",
    "Span",
    "State",
    "Times",
    "as_source",
    "is_url",
]

type SourceLike = (
    Source | str | os.PathLike[str] | int | Pixels | Iterable[Pixels | tuple[float, Pixels]]
)


def as_source(source: SourceLike, fps: float = 30.0) -> Source:
    """The source that a path, a URL, a camera's number or arrays stand for."""
    if isinstance(source, Source):
        return source
    if isinstance(source, int):
        return Camera(source)
    if isinstance(source, str | os.PathLike):
        if is_url(os.fspath(source)):
            return Stream(os.fspath(source))
        path = Path(source)
        return Still(path) if path.suffix.lower() in STILL_SUFFIXES else VideoFile(path)
    if isinstance(source, np.ndarray) and (source.ndim == 2 or source.shape[2:] in [(3,), (4,)]):
        return Arrays([source], fps)
    return Arrays(source, fps)
