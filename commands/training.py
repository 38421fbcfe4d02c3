"""Runs a training with its progress on screen, for `train` and for `evaluate`'s protocols."""

import math
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..train.kbss.settings import FROM_SCRATCH, FROM_SHIPPED, Knowledge, Method, Settings
from .progress import progress_bar
from .terminal import say

if TYPE_CHECKING:
    from ..engines import Model
    from ..train.kbss.trainer import Progress
    from ..train.run import Run


def settings_for(
    from_scratch: bool, method: Method, steps: int | None, batch: int | None, seed: int
) -> Settings:
    usual = FROM_SCRATCH if from_scratch else FROM_SHIPPED
    return replace(
        usual, method=method, steps=steps or usual.steps, batch=batch or usual.batch, seed=seed
    )


def in_words(knowledge: Knowledge) -> str:
    return ", ".join(f"{name} {value:g}" for name, value in asdict(knowledge).items())


def train_on_screen(run: Run, path: Path) -> Model:
    """The model that `run` makes. One that is at `path` already must be from an equal run."""
    from ..engines import load_model
    from ..train.data.dataset import without_neutral
    from ..train.kbss.objective import best_device, has_bfloat16

    if path.exists():
        say(f"{path} was trained on these labels with these settings already.")
        return load_model(path)
    device, settings = best_device(), run.settings
    start = "scratch on the paper's network" if settings.from_scratch else "the shipped model"
    say(
        f"Training {path.stem} by {settings.method.upper()}, from {start} "
        f"({device}, {'bf16' if has_bfloat16(device) else 'fp32'}, seed {settings.seed})."
    )
    if "con" in settings.method.terms:
        for clip in without_neutral(run.split.training):
            say(
                f"{clip.place}: {clip.subject} has no neutral frame for {clip.au}, and trains "
                "without one."
            )
    trials: list[Knowledge] = []
    with progress_bar(path.stem) as show_bar:

        def show(trial: Settings, progress: Progress) -> None:
            show_bar(progress.step, progress.steps)
            if trial.knowledge not in trials:
                trials.append(trial.knowledge)
                if run.trials:
                    say(f"Trial {len(trials) - 1} of {run.trials}: {in_words(trial.knowledge)}")
                if progress.step:
                    say(f"Resuming from step {progress.step} of {progress.steps}.")
            elif progress.checked:
                best = f", best held-out MAE {progress.best_mae:.3f}"
                say(
                    f"  step {progress.step} of {progress.steps}: loss {progress.loss:.3f}"
                    + (best if math.isfinite(progress.best_mae) else "")
                )

        try:
            model = run.train(path, show)
        except KeyboardInterrupt:
            say("Stopped. The same command goes on from the last checkpoint.")
            raise
    say(f"Wrote {path}, with the weights of step {model.origin['step']}.")
    return model
