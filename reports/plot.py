"""Draws AU curves."""

import math
from collections.abc import Sequence
from pathlib import Path

from ..realtime import FrameResult
from .panels import au_panels


def plot_curves(results: Sequence[FrameResult], aus: Sequence[str], path: Path) -> None:
    """Save a panel for each AU, with a line for each face. An unread frame is a gap, not a 0."""
    times = [result.time_s for result in results]
    frames = [{face.face_id: face.aus for face in result.faces} for result in results]
    with au_panels(aus, path, 1.6, "Time (s)", "Intensity") as panels:
        for au, panel in panels.items():
            for face_id in sorted({face_id for faces in frames for face_id in faces}):
                panel.plot(times, [faces.get(face_id, {}).get(au, math.nan) for faces in frames])
