"""`facsline train`."""

import os
import shlex
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..train.kbss.settings import Knowledge, Method
from .options import Batch, Cache, Data, Seed, Steps, TrainingMethod, au_names
from .startup import load_models, require_extra
from .terminal import say
from .training import in_words, settings_for, train_on_screen

if TYPE_CHECKING:
    from ..engines import Model
    from ..train.run import Run


def train(
    au: Annotated[list[str], typer.Option(help="An AU's number. Repeat it for several.")],
    data: Data = None,
    out: Annotated[
        Path | None, typer.Option(help="The folder for the models. By default, facsline-models.")
    ] = None,
    from_scratch: Annotated[
        bool, typer.Option("--from-scratch", help="Train the KBSS paper's network from nothing.")
    ] = False,
    shared_trunk: Annotated[
        bool, typer.Option("--shared-trunk", help="Make one model for all the AUs, not one each.")
    ] = False,
    method: TrainingMethod = Method.KBSS,
    held_out: Annotated[
        float, typer.Option(help="The share of the subjects that picks the best checkpoint.")
    ] = 0.3,
    search: Annotated[
        int, typer.Option(min=0, max=1000, help="Try this many other loss weights and margins.")
    ] = 0,
    steps: Steps = None,
    batch: Batch = None,
    learning_rate: Annotated[float | None, typer.Option(help="Adam's, at its peak.")] = None,
    seed: Seed = 0,
    cache: Cache = None,
) -> None:
    """Train a model for an AU from peak and valley labels."""
    aus = au_names(au)
    settings = settings_for(from_scratch, method, steps, batch, seed)
    if learning_rate is not None:
        settings = replace(settings, learning_rate=learning_rate)
    if not 0 < settings.learning_rate <= 1:
        raise typer.BadParameter("give above 0, and at most 1.", param_hint="--learning-rate")
    if not 0 <= held_out < 1:
        raise typer.BadParameter("give a share from 0 to under 1.", param_hint="--held-out")
    if search and (not held_out or method.terms == ("label",)):
        raise typer.BadParameter(
            "it needs held-out subjects, and a method with knowledge.", param_hint="--search"
        )
    require_extra("train")
    (shipped,) = load_models().parts
    from ..train.data import read_labels
    from ..train.split import hold_out
    from .destinations import make_folder
    from .labelled_data import load_clips, sample
    from .model_folder import choose_folder, model_path

    codings = read_labels(data or sample("labels.csv"), aus)
    clips = load_clips(codings, shipped.model.crop, cache, needs_neutral="con" in method.terms)
    from ..train.run import Run

    runs = [
        Run(
            shipped.model,
            hold_out([c for c in clips if c.au in group], held_out, seed),
            settings,
            search,
        )
        for group in ([aus] if shared_trunk else [[one] for one in aus])
    ]
    folder = choose_folder(out, {run.aus: run.key for run in runs})
    make_folder(folder)
    for run in runs:
        _report(run, train_on_screen(run, model_path(folder, run.aus)))
    if not data:
        say("It learned from the sample alone. For your own faces, give --data.")
    program = ["python", sys.argv[0]] if sys.argv[0].endswith(".py") else ["facsline"]
    command = [*program, "process", "VIDEO", "--out", "curves.csv", "--model", str(folder)]
    say(
        "Use it with: "
        f"{subprocess.list2cmdline(command) if os.name == 'nt' else shlex.join(command)}"
    )


def _report(run: Run, model: Model) -> None:
    from .scores import compare_with_shipped

    if run.trials:
        say(f"The best trial: {in_words(Knowledge(**model.origin['settings']['knowledge']))}")
    if run.split.held_out:
        compare_with_shipped(model, run.shipped, run.split.held_out)
    else:
        say("No named subject was held out, so nothing shows how it reads other people.")
