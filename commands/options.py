"""Options that several commands share."""

from enum import StrEnum
from typing import Annotated

import typer


class Switch(StrEnum):
    ON = "on"
    OFF = "off"


Smooth = Annotated[
    Switch,
    typer.Option(case_sensitive=False, help="Smooth over time; off gives each frame's own values."),
]
