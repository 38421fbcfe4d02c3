"""`facsline clean`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from .options import Cache, au_names
from .startup import load_models, require_extra


class CleaningMethod(StrEnum):
    NOISE_MODEL = "noise-model"
    WSC = "wsc"


def clean(
    images: Annotated[Path, typer.Argument(help="The folder of photos.")],
    out: Annotated[Path, typer.Option(help="The CSV to write. A report goes beside it.")],
    labels: Annotated[
        Path | None,
        typer.Option(help="A table with image and AU columns. Without it, the model labels them."),
    ] = None,
    au: Annotated[
        list[str] | None, typer.Option(help="An AU's number. By default, all that have labels.")
    ] = None,
    method: Annotated[
        CleaningMethod,
        typer.Option(case_sensitive=False, help="What decides a label; wsc is its cluster's vote."),
    ] = CleaningMethod.NOISE_MODEL,
    cache: Cache = None,
) -> None:
    """Correct noisy AU labels on photos."""
    aus = au_names(au) if au else None
    require_extra("clean")
    (shipped,) = load_models().parts
    from .cleaning import clean_photos

    clean_photos(images, labels, out, aus, method, shipped.model, cache)
