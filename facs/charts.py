"""The chart library of the pages. It comes with plotly's package, so they work offline."""

from importlib.resources import files
from pathlib import Path


def plotly_script() -> Path:
    return Path(str(files("plotly") / "package_data" / "plotly.min.js"))
