"""The rule that `--profile` is compared with: a small network with the rest as a second input."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from facsline.engines import load_model
from facsline.engines.network import SHARPNESS
from facsline.engines.plain import open_session
from facsline.train.metrics import Floats
from recipes.episodes import Episodes
from recipes.objective import known_error
from recipes.puppet.ict import IctHead
from recipes.side_light import side_lights
from recipes.variation import Variation

Rule = Callable[[Floats, Floats], Floats]
"""From (faces, AUs) readings, and those of each face at rest, to intensities."""

_EPISODES_A_SET, _STEPS, _BATCH, _RATE = 12_000, 4000, 256, 5e-3
_FAINTEST = 0.002
_BACKWARDS = 0.15
"""The share of pairs with the peak as the neutral face, from which nothing has risen."""


class SecondInput(nn.Module):
    """From (faces, 2, AUs) readings, of a face and of its rest, to intensities.

    It works before the soft zero, where a low brow that rises still shows as a change.
    """

    def __init__(self, aus: int) -> None:
        super().__init__()
        self.correction = nn.Sequential(nn.Linear(2 * aus, 128), nn.ReLU(), nn.Linear(128, aus))

    def forward(self, readings: Tensor) -> Tensor:
        levels = readings.clamp(min=_FAINTEST)
        face, rest = (levels + (1 - (-SHARPNESS * levels).exp()).log() / SHARPNESS).unbind(1)
        # So the neutral face itself reads exactly 0.
        return self._beside(face, rest) - self._beside(rest, rest)

    def _beside(self, face: Tensor, rest: Tensor) -> Tensor:
        linear = face - rest / 2 + self.correction(torch.cat([face - rest, rest], dim=1)) - 1
        return nn.functional.softplus(linear, SHARPNESS)


def fit_second_input(data: Path, recipe_work: Path) -> Rule:
    """On the shipped model's readings of the recipe's episodes."""
    model = load_model()
    session, vary = (
        open_session(model.network),
        Variation(side_lights(IctHead(data), model.crop, 1000)),
    )
    sets = [Episodes(**np.load(recipe_work / name)) for name in ("moved.npz", "heads.npz")]
    random = np.random.default_rng(0)
    torch.manual_seed(0)
    crops = np.concatenate([each.crops[:_EPISODES_A_SET] for each in sets])
    labels = torch.from_numpy(np.concatenate([each.labels[:_EPISODES_A_SET] for each in sets]))
    varied = (vary(np.concatenate(b), random) for b in np.array_split(crops, len(crops) // 16))
    batches = [session.run(None, {"crops": batch.numpy()})[0] for batch in varied]
    read = torch.from_numpy(np.concatenate(batches)).reshape(labels.shape)
    head = SecondInput(labels.shape[-1])
    optimiser = torch.optim.AdamW(head.parameters())
    for step in range(_STEPS):
        optimiser.param_groups[0]["lr"] = _RATE * (1 - step / _STEPS)
        rows = torch.randint(len(read), (_BATCH, 1))
        frames = torch.randint(1, 4, (_BATCH, 1)) * torch.tensor([1, 0])
        frames = torch.where(torch.rand(_BATCH, 1) < _BACKWARDS, frames.flip(1), frames)
        face, rest = labels[rows, frames].unbind(1)
        optimiser.zero_grad()
        known_error(head(read[rows, frames]), (face - rest).clamp(min=0)).backward()
        optimiser.step()
    head.requires_grad_(False)
    return lambda face, rest: head(torch.tensor(np.stack([face, rest], axis=1)).float()).numpy()
