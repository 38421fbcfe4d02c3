"""The one training loop, for KBSS and each of its variants."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ...engines.network import AuNetwork
from ...facs import TrainingError
from ..augment import as_tensor
from ..checkpoint import Stateful, resume, save
from ..data import LabelledClip
from .objective import Objective, best_device
from .settings import Settings

_CHECKS = 10
"""How often in a run the held-out subjects are scored."""
_SAVE_EVERY_S = 10
_WARM_UP = 0.05


@dataclass
class Progress:
    steps: int
    step: int = 0
    loss: float = math.nan
    """At the last check."""
    best_step: int = 0
    best_mae: float = math.inf
    """On the held-out subjects' keyframes."""
    best_weights: dict[str, Any] = field(default_factory=dict, repr=False)

    @property
    def checked(self) -> bool:
        """Whether this step ends with a check."""
        return (self.steps - self.step) % math.ceil(self.steps / _CHECKS) == 0

    def state_dict(self) -> dict[str, Any]:
        return vars(self)

    def load_state_dict(self, state: dict[str, Any]) -> None:
        vars(self).update(state)


def fit(
    network: AuNetwork,
    aus: Sequence[str],
    training: Sequence[LabelledClip],
    held_out: Sequence[LabelledClip],
    settings: Settings,
    checkpoint: Path,
    show: Callable[[Progress], None] = lambda progress: None,
) -> Progress:
    """Train `network` in place, from `checkpoint` if it exists. `show` sees each step from 0.

    It ends on the CPU, with the weights that read `held_out` best, or the last if that is empty.
    """
    torch.backends.cudnn.deterministic = True
    network.to(best_device(), memory_format=torch.channels_last)  # type: ignore[call-overload]
    objective = Objective(network, aus, training, settings)
    optimiser = torch.optim.Adam(network.parameters(), fused=True)
    progress = Progress(settings.steps * len(aus))
    parts: list[Stateful] = [network, optimiser, progress]
    resume(parts, checkpoint)
    show(progress)
    saved_s = time.monotonic()
    while progress.step < progress.steps:
        # A few people would skew the batch statistics that thousands gave the shipped model.
        network.train(settings.from_scratch)
        optimiser.param_groups[0]["lr"] = settings.learning_rate * _schedule(progress)
        loss = objective.loss(progress.step)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        progress.step += 1
        if progress.checked:
            _check(network, aus, held_out, progress, loss.item())
        if progress.step == progress.steps or time.monotonic() > saved_s + _SAVE_EVERY_S:
            save(parts, checkpoint)
            saved_s = time.monotonic()
        show(progress)
    network.load_state_dict(progress.best_weights)
    network.to("cpu", memory_format=torch.contiguous_format).eval()  # type: ignore[call-overload]
    return progress


def _schedule(progress: Progress) -> float:
    """A short rise, and half a cosine down."""
    done = (progress.step + 0.5) / progress.steps
    return min(done / _WARM_UP, 1) * (1 + math.cos(math.pi * done)) / 2


@torch.no_grad()
def _check(
    network: AuNetwork,
    aus: Sequence[str],
    held_out: Sequence[LabelledClip],
    progress: Progress,
    loss: float,
) -> None:
    if not math.isfinite(loss):
        raise TrainingError("The loss is no longer a number. Give a lower --learning-rate.")
    progress.loss = loss
    network.eval()
    device = next(network.parameters()).device
    errors = []
    for clip in held_out:
        for frames in clip.crops.in_batches(clip.keyframes):
            crops = as_tensor(clip.crops.read_as_served(frames), device)
            read = network(crops)[:, aus.index(clip.au)].clamp(0, clip.top)
            errors.append(np.abs(read.cpu().numpy() - clip.levels[frames]))
    mae = float(np.concatenate(errors).mean()) if errors else math.inf
    if mae <= progress.best_mae:
        progress.best_step, progress.best_mae = progress.step, mae
        progress.best_weights = {
            name: value.clone() for name, value in network.state_dict().items()
        }
