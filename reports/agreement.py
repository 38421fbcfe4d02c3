"""Draws how a model's readings follow the labels."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..facs import MAX_INTENSITY
from .panels import au_panels

_LEVELS = range(int(MAX_INTENSITY) + 1)


def plot_agreement(
    pairs: Mapping[str, NDArray[np.float64]], captions: Mapping[str, str], path: Path
) -> None:
    """Save a panel for each AU, from its (frames, 2) labelled levels and readings."""
    axes = ("Labelled level (boxes: quartiles; whiskers: 5% and 95%)", "Reading")
    with au_panels(list(pairs), path, 2.9, *axes) as panels:
        for au, panel in panels.items():
            levels, readings = pairs[au].T
            panel.axline((0, 0), slope=1, color="0.6", linestyle="--", linewidth=1)
            groups = [readings[levels == level] for level in _LEVELS]
            panel.boxplot(
                groups, positions=_LEVELS, whis=(5, 95), showfliers=False, manage_ticks=False
            )
            panel.set_xticks(_LEVELS)
            panel.set_title(f"{panel.get_title('left')}\n{captions[au]}", loc="left", fontsize=10)
