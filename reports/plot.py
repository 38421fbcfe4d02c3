"""Draws AU curves as a picture."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from .curves import Curves
from .panels import au_panels
from .thresholds import Thresholds


def plot_curves(curves: Curves, aus: Sequence[str], thresholds: Thresholds, path: Path) -> None:
    """A panel for each AU, with a line for each face. An unread frame is a gap, not a 0."""
    gaps = [(start, end - start) for start, end in curves.unread_spans]
    caption = (
        f"Time (s). A face was read in {curves.read_share:.1%} of it, and not where it is grey. "
        f"Dotted: active, at {thresholds.active:g}."
    )
    with au_panels(aus, path, 1.6, caption, "Intensity") as panels:
        for face_id in curves.faces:
            rows = curves.read_rows(face_id)
            breaks = np.flatnonzero(curves.gaps(rows)) + 1
            for au, panel in panels.items():
                points = np.c_[curves.time_s[rows], curves.levels[rows, curves.aus.index(au)]]
                panel.plot(
                    *np.insert(points, breaks, np.nan, axis=0).T, "o" if len(rows) == 1 else "-"
                )
        for panel in panels.values():
            panel.broken_barh(gaps, (-1, 7), color="0.85", linewidth=0)
            panel.axhline(thresholds.active, color="0.5", linestyle=":", linewidth=0.8)
