"""`facsline demo`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .startup import load_analyzer
from .terminal import say

if TYPE_CHECKING:
    from ..realtime import FrameResult

DEMO_CLIP = Path(__file__).with_name("demo.mp4")


def demo(
    out: Annotated[Path, typer.Option(help="The folder to write to.")] = Path("facsline-demo"),
) -> None:
    """Write the CSV and a plot of the bundled clip."""
    analyzer = load_analyzer(smooth=True)
    from ..reports.plot import plot_curves
    from .destinations import make_folder
    from .one_file import process_file

    make_folder(out)
    results: list[FrameResult] = []
    process_file(analyzer, DEMO_CLIP, out / "demo.csv", also=results.append)
    plot_curves(results, analyzer.aus, out / "demo.png")
    say(f"Plotted the curves in {out / 'demo.png'}.")
    say("Next, try a video of your own: facsline process VIDEO --out curves.csv")
