"""Makes one model: its starting network, the search, the training and the file."""

import hashlib
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import torch

from ..engines import Model, save_model
from ..engines.network import AuNetwork, PaperNet, export_onnx, with_outputs
from ..facs import MAX_INTENSITY, VERSION, OutputError, TrainingError
from .data.dataset import subjects_of
from .kbss.search import search
from .kbss.settings import Knowledge, Settings
from .kbss.trainer import Progress, fit
from .split import Split


@dataclass(frozen=True)
class Run:
    shipped: Model
    """Gives the crop, and the starting weights unless the settings say from scratch."""
    split: Split
    settings: Settings
    trials: int = 0
    """Of the search for weights and margins."""
    scratch_network: Callable[[int], AuNetwork] = PaperNet

    def __post_init__(self) -> None:
        graded = {clip.au for clip in self.split.training if clip.top == MAX_INTENSITY}
        scaled = graded.union(() if self.settings.from_scratch else self.shipped.aus)
        if unscaled := [au for au in self.aus if au not in scaled]:
            raise TrainingError(
                f"{unscaled[0]} has only yes/no labels, and no shipped AU to start from, so "
                "nothing gives it a scale. Add labels from 0 to 5."
            )
        if self.trials and not self.split.held_out:
            raise TrainingError("A search needs held-out subjects. Add a subject column.")

    @property
    def aus(self) -> tuple[str, ...]:
        return tuple(sorted({clip.au for clip in self.split.training}))

    @property
    def key(self) -> str:
        """The same for two runs that would give the same model."""
        digest = hashlib.sha256(
            repr((VERSION, self.shipped.sha256, self.settings, self.trials)).encode()
        )
        for side in (self.split.training, self.split.held_out):
            digest.update(
                repr([(c.au, c.subject, c.top, c.crops.file.name) for c in side]).encode()
            )
            for clip in side:
                digest.update(clip.levels.tobytes() + clip.segments.tobytes())
        return digest.hexdigest()[:16]

    def train(
        self, path: Path, show: Callable[[Settings, Progress], None] = lambda *_: None
    ) -> Model:
        """Write the model to `path`. Until then checkpoints lie beside it, for an equal run."""
        checkpoints = set()

        def fitted(knowledge: Knowledge) -> tuple[AuNetwork, Progress]:
            run = replace(self, settings=replace(self.settings, knowledge=knowledge))
            checkpoint = path.with_name(f"{path.stem}-{run.key}.checkpoint")
            checkpoints.add(checkpoint)
            network, split = self._start(), self.split
            return network, fit(
                network, self.aus, split.training, split.held_out, run.settings, checkpoint,
                lambda progress: show(run.settings, progress),
            )  # fmt: skip

        try:
            best = self.settings.knowledge
            if self.trials:
                best = search(
                    lambda k: fitted(k)[1].best_mae, best, self.trials, self.settings.seed
                )
            # After a search, this only reads the best trial's last checkpoint.
            model = self._model(*fitted(best), replace(self.settings, knowledge=best))
            if path.exists():
                raise OutputError(f"{path} appeared meanwhile. Move it, and run this again.")
            save_model(model, path)
            for checkpoint in checkpoints:
                checkpoint.unlink(missing_ok=True)
        except OSError as error:
            raise OutputError(
                f"Cannot use {error.filename or path.parent}: {error.strerror}. "
                "Put that right, and the same command goes on from its last checkpoint."
            ) from error
        return model

    def _start(self) -> AuNetwork:
        torch.manual_seed(self.settings.seed)
        if self.settings.from_scratch:
            return self.scratch_network(len(self.aus))
        known = self.shipped.aus
        outputs = [known.index(au) if au in known else None for au in self.aus]
        return with_outputs(self.shipped.network, outputs)

    def _model(self, network: AuNetwork, progress: Progress, settings: Settings) -> Model:
        origin = {
            "method": settings.method,
            "start": "random weights" if settings.from_scratch else self.shipped.sha256,
            "settings": asdict(settings),
            "step": progress.best_step,
            "subjects": subjects_of(self.split.training),
            "held_out": subjects_of(self.split.held_out),
            "run": self.key,
            "facsline": VERSION,
        }
        crop = self.shipped.crop
        return Model(self.aus, crop, origin, export_onnx(network, crop.size_px))
