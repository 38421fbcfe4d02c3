"""`facsline evaluate --protocol`: runs one of the KBSS paper's experiments."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from ..engines import Model, ModelRunner
from ..facs import InputError
from ..train.data import read_labels
from ..train.data.dataset import subjects_of
from ..train.evaluation import Readings, read_labelled
from ..train.kbss.settings import Settings
from ..train.protocols import PROTOCOLS
from ..train.run import Run
from ..train.split import Split
from .destinations import make_folder
from .labelled_data import load_clips
from .model_folder import choose_folder, model_path
from .scores import report
from .terminal import say
from .training import train_on_screen


def run_protocol(
    name: str,
    data: list[Path],
    aus: list[str] | None,
    shipped: Model,
    settings: Settings,
    out: Path,
    cache: Path | None,
) -> None:
    protocol = PROTOCOLS[name]
    aus = aus or list(protocol.paper)
    if others := [au for au in aus if au not in protocol.paper]:
        raise InputError(
            f"The protocol has no {others[0]}. Choose from {', '.join(protocol.paper)}."
        )
    clips = load_clips(read_labels(data, aus, protocol.layout), shipped.crop, cache)
    subjects = subjects_of(clips)
    runs = []
    for number, tested in enumerate(protocol.folds(subjects), 1):
        for au in aus:
            fold = Split.of([clip for clip in clips if clip.au == au], tested)
            if not all(
                any(len(c.segments) for c in side) for side in (fold.training, fold.held_out)
            ):
                raise InputError(f"There are too few subjects for {au}. Give the whole data set.")
            # The test subjects must not pick the checkpoint, so the last one is kept.
            path = model_path(out / f"fold-{number}", [au])
            run = Run(shipped, replace(fold, held_out=[]), settings)
            make_folder(choose_folder(path.parent, {run.aus: run.key}))
            runs.append((run, path, fold.held_out))
    results: defaultdict[str, Readings] = defaultdict(Readings)
    for number, (run, path, test_clips) in enumerate(runs, 1):
        say(f"Model {number} of {len(runs)}: {path}")
        for au, readings in read_labelled(
            ModelRunner(train_on_screen(run, path)), test_clips
        ).items():
            results[au].by_subject |= readings.by_subject
    say("")
    say(f"{protocol.title}, by {settings.method.upper()}.")
    if len(subjects) != protocol.subjects:
        say(
            f"The paper had {protocol.subjects} subjects and this has {len(subjects)}, so the "
            "figures do not compare."
        )
    report(results, out, protocol.paper)
