"""`facsline evaluate`."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..facs import InputError
from ..train.kbss.settings import Method
from .options import Batch, Cache, Data, OwnModels, Seed, Steps, TrainingMethod, au_names
from .startup import load_models, require_extra
from .terminal import say
from .training import settings_for

if TYPE_CHECKING:
    from ..engines import Model, ModelSet
    from ..train.data.labels import Coding
    from ..train.evaluation import Readings


class ProtocolName(StrEnum):
    DISFA = "disfa"
    FERA2015 = "fera2015"


def evaluate(
    data: Data = None,
    model: OwnModels = None,
    au: Annotated[
        list[str] | None, typer.Option(help="An AU's number. By default, all that have labels.")
    ] = None,
    out: Annotated[Path, typer.Option(help="The folder to write to.")] = Path(
        "facsline-evaluation"
    ),
    all_subjects: Annotated[
        bool, typer.Option("--all-subjects", help="Also score those named as the model's own.")
    ] = False,
    protocol: Annotated[
        ProtocolName | None,
        typer.Option(case_sensitive=False, help="Train and test as the KBSS paper did."),
    ] = None,
    method: TrainingMethod = Method.KBSS,
    steps: Steps = None,
    batch: Batch = None,
    seed: Seed = 0,
    cache: Cache = None,
) -> None:
    """Score a model against labelled video: ICC(3,1), MAE and Pearson's r for each AU."""
    aus = au_names(au) if au else None
    if protocol is None and (steps or batch or seed or method is not Method.KBSS):
        raise typer.BadParameter("--method, --steps, --batch and --seed need --protocol.")
    if protocol and (model or not data):
        raise typer.BadParameter(
            "it trains its own models: give --data, and no --model.", param_hint="--protocol"
        )
    models = load_models(model)
    from ..train.data import read_labels
    from .destinations import make_folder
    from .labelled_data import sample
    from .scores import report

    if protocol and data:
        require_extra("train")
        from .protocol import run_protocol

        (shipped,) = models.parts
        settings = settings_for(True, method, steps, batch, seed)
        run_protocol(protocol, data, aus, shipped.model, settings, out, cache)
        return
    results = _read(models, read_labels(data or sample("truth.csv"), aus), cache, all_subjects)
    make_folder(out)
    report(results, out)


def _read(
    models: ModelSet, codings: list[Coding], cache: Path | None, all_subjects: bool
) -> dict[str, Readings]:
    from ..engines import ModelRunner
    from ..train.evaluation import read_labelled
    from .labelled_data import load_clips

    results: dict[str, Readings] = {}
    if unknown := sorted({coding.au for coding in codings} - set(models.aus)):
        say(f"No model reads {', '.join(unknown)}. To make one, run: facsline train --au N")
    for part in models.parts:
        own = [coding for coding in codings if coding.au in part.aus]
        if own := own if all_subjects else _of_new_subjects(part.model, own):
            results |= read_labelled(
                ModelRunner(part.model), load_clips(own, part.model.crop, cache)
            )
    if not results:
        raise InputError("No label is left to score. Give labels of other subjects or AUs.")
    return dict(sorted(results.items()))


def _of_new_subjects(model: Model, codings: list[Coding]) -> list[Coding]:
    """A model's score on the people whom it learned from would flatter it."""
    from ..train.data.labels import NO_SUBJECT

    subjects, origin = {coding.clip.subject for coding in codings}, model.origin
    name = "-".join(model.aus)
    if known := subjects.intersection(origin.get("subjects", [])):
        say(
            f"Left out for {name}, whose model learned from them: {', '.join(sorted(known))}. "
            "If these are other people with the same names, add --all-subjects."
        )
    if picked := subjects.intersection(origin.get("held_out", [])):
        say(f"{', '.join(sorted(picked))} picked {name}'s checkpoint, which flatters it a little.")
    if NO_SUBJECT in subjects and "subjects" in origin:
        say(f"Photos that name no subject are scored, even if {name}'s model learned from them.")
    return [coding for coding in codings if coding.clip.subject not in known]
