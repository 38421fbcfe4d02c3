"""Options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Literal

import typer

from ..facs import au_name
from ..train.kbss.settings import Method


class Switch(StrEnum):
    ON = "on"
    OFF = "off"


Smooth = Annotated[
    Switch,
    typer.Option(case_sensitive=False, help="Smooth over time; off gives each frame's own values."),
]
OwnModels = Annotated[
    Path | None,
    typer.Option(help="A folder that train wrote to. Its models replace or add their AUs."),
]
Backend = Annotated[
    Literal["auto", "tensorrt", "cuda", "cpu", "plain"],
    typer.Option(
        case_sensitive=False,
        help="auto takes the best engine that compile has made, and plain takes none.",
    ),
]
NeutralFace = Annotated[
    Path | None,
    typer.Option(help="A file that calibrate wrote. The main face is measured from that one."),
]
Data = Annotated[
    list[Path] | None,
    typer.Option(help="Labelled video or photos: a folder or a table. Repeat it for several."),
]
Cache = Annotated[
    Path | None,
    typer.Option(envvar="FACSLINE_CACHE", help="Where to keep the faces' crops between runs."),
]
TrainingMethod = Annotated[
    Method, typer.Option(case_sensitive=False, help="KBSS, or a variant from its paper.")
]
Steps = Annotated[int | None, typer.Option(min=1, help="Training steps for each AU.")]
Batch = Annotated[int | None, typer.Option(min=1, max=1024, help="Tuples of frames in a step.")]
Seed = Annotated[int, typer.Option(min=0, max=2**32 - 1, help="Sets all that is drawn at random.")]


def au_names(arguments: list[str]) -> list[str]:
    """From each --au, which may hold several with commas between."""
    names = set()
    for text in ",".join(arguments).split(","):
        if not (name := au_name(text)):
            raise typer.BadParameter(f'"{text}" is not an AU. Give 1 to 99.', param_hint="--au")
        names.add(name)
    return sorted(names)
