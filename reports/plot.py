"""Draws AU curves."""

import math
from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

from ..facs import AU_NAMES, MAX_INTENSITY, OutputError
from ..realtime import FrameResult

_COLUMNS = 4


def plot_curves(results: Sequence[FrameResult], aus: Sequence[str], path: Path) -> None:
    """Save a panel for each AU, with a line for each face. An unread frame is a gap, not a 0."""
    rows = math.ceil(len(aus) / _COLUMNS)
    figure = Figure(figsize=(3 * _COLUMNS, 1.6 * rows + 0.5), layout="constrained")
    panels = figure.subplots(rows, _COLUMNS, sharex=True, sharey=True, squeeze=False).ravel()
    times = [result.time_s for result in results]
    frames = [{face.face_id: face.aus for face in result.faces} for result in results]
    for panel, au in zip(panels, aus, strict=False):
        for face_id in sorted({face_id for faces in frames for face_id in faces}):
            panel.plot(times, [faces.get(face_id, {}).get(au, math.nan) for faces in frames])
        panel.set_title(f"{au} {AU_NAMES.get(au, '')}", loc="left", fontsize=10)
        panel.set_ylim(-0.15, MAX_INTENSITY + 0.15)
        panel.set_yticks(range(int(MAX_INTENSITY) + 1))
        panel.grid(alpha=0.25)
        panel.spines[["top", "right"]].set_visible(False)
    for unused in panels[len(aus) :]:
        unused.set_axis_off()
    figure.supxlabel("Time (s)", fontsize=10)
    figure.supylabel("Intensity", fontsize=10)
    try:
        figure.savefig(path, dpi=100)
    except OSError as error:
        raise OutputError(
            f"Cannot write {path}: {error.strerror}. Choose another place."
        ) from error
