"""Fits a network to still faces, each with an intensity for some or all of the AUs."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ..realtime.picture import Picture, Square
from .augment import vary_frame, vary_light
from .checkpoint import Stateful, resume, save

_BATCH = 64
_PEAK_LEARNING_RATE = 3e-3
_WEIGHT_DECAY = 0.05


@dataclass(frozen=True)
class LabelledFace:
    picture: Picture
    region: Square
    """From the pipeline's aligner."""
    labels: NDArray[np.float32]
    """One for each output; NaN where it is not known."""


def fit_stills(
    network: nn.Module,
    faces: Sequence[LabelledFace],
    size_px: int,
    epochs: int,
    checkpoint: Path,
    seed: int = 0,
) -> Iterator[tuple[int, float]]:
    """Train `network` in place, from `checkpoint` if it exists. Yield each epoch and its loss."""
    labels = np.stack([face.labels for face in faces])
    chances = _chances(labels)
    steps = max(len(faces) // _BATCH, 1)
    network.to(memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=_WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, _PEAK_LEARNING_RATE, epochs * steps, pct_start=0.1
    )
    parts: list[Stateful] = [network, optimiser, schedule]
    resume(parts, checkpoint)
    for epoch in range(schedule.last_epoch // steps, epochs):
        random = np.random.default_rng([seed, epoch])
        total = 0.0
        for batch in random.choice(len(faces), (steps, _BATCH), p=chances):
            outputs = network(_varied_crops([faces[i] for i in batch], size_px, random))
            targets = torch.from_numpy(labels[batch])
            known = ~targets.isnan()
            loss = nn.functional.smooth_l1_loss(outputs[known], targets[known])
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
            total += loss.item()
        save(parts, checkpoint)
        yield epoch + 1, total / steps


def _varied_crops(faces: list[LabelledFace], size_px: int, random: np.random.Generator) -> Tensor:
    """Cut from the pictures as the pipeline cuts them, and so resampled only once."""
    crops = []
    for face, (dx, dy, zoom, turn) in zip(faces, vary_frame(len(faces), random), strict=True):
        x, y, side, angle = astuple(face.region)
        region = Square(x + dx * side, y + dy * side, zoom * side, angle + turn)
        crops.append(face.picture.grey(region, size_px))
    return vary_light(np.stack(crops), random, torch.device("cpu"))


def _chances(labels: NDArray[np.float32]) -> NDArray[np.float64]:
    """Draw a face more often the rarer its rarest clear AU is, or rare AUs would read near 0."""
    clear = labels >= 2
    boost = (0.25 / np.maximum(clear.mean(axis=0), 1e-3)) ** 0.5
    weights: NDArray[np.float64] = np.maximum((clear * boost).max(axis=1), 1)
    return weights / float(weights.sum())
