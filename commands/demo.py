"""`facsline demo`."""

from pathlib import Path
from typing import Annotated

import typer

from ..facs import FacslineError
from .startup import load_analyzer
from .terminal import say

DEMO_CLIP = Path(__file__).with_name("demo.mp4")


def demo(
    out: Annotated[Path, typer.Option(help="The folder to write to.")] = Path("facsline-demo"),
) -> None:
    """Write the CSV and a plot of the bundled clip."""
    analyzer = load_analyzer(smooth=True)
    from ..reports.curves_file import read_curves
    from ..reports.plot import plot_curves
    from ..reports.thresholds import Thresholds
    from ..study.job import Job
    from ..study.work import run_job
    from .destinations import make_folder

    make_folder(out)
    outcome = run_job(analyzer, Job(DEMO_CLIP, out / "demo.csv"))
    if outcome.error:
        raise FacslineError(outcome.error)
    say(outcome.summary)
    (curves,) = read_curves(out / "demo.csv", "demo")
    plot_curves(curves, curves.aus, Thresholds(), out / "demo.png")
    say(f"Plotted the curves in {out / 'demo.png'}.")
    say("Next, try a video of your own: facsline process VIDEO --out curves.csv")
