"""A figure with a panel for each AU, on the scale of intensity."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..facs import AU_NAMES, MAX_INTENSITY
from ..facs.files import replacing, writing

_COLUMNS = 4


@contextmanager
def au_panels(
    aus: Sequence[str], path: Path, height_in: float, x_label: str, y_label: str
) -> Iterator[dict[str, Axes]]:
    """Yield the panels to draw on, and then save the figure."""
    rows, columns = math.ceil(len(aus) / _COLUMNS), min(len(aus), _COLUMNS)
    figure = Figure(figsize=(max(3 * columns, 4.5), height_in * rows + 0.5), layout="constrained")
    panels = figure.subplots(rows, columns, sharex=True, sharey=True, squeeze=False).ravel()
    for panel, au in zip(panels, aus, strict=False):
        panel.set_title(f"{au} {AU_NAMES.get(au, '')}", loc="left", fontsize=10)
        panel.set_ylim(-0.15, MAX_INTENSITY + 0.15)
        panel.set_yticks(range(int(MAX_INTENSITY) + 1))
        panel.grid(alpha=0.25)
        panel.spines[["top", "right"]].set_visible(False)
    for unused in panels[len(aus) :]:
        unused.set_axis_off()
    figure.supxlabel(x_label, fontsize=10)
    figure.supylabel(y_label, fontsize=10)
    yield dict(zip(aus, panels, strict=False))
    with writing(path), replacing(path) as partial:
        figure.savefig(partial, dpi=100, format="png")
