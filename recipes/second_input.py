"""The small network that reads a face beside the same face at rest."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from facsline.engines.network import SHARPNESS, AuNetwork

from .episodes import Episodes
from .objective import known_error
from .variation import Variation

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


def fit_second_input(network: AuNetwork, sets: Sequence[Episodes], vary: Variation) -> SecondInput:
    random = np.random.default_rng(0)
    torch.manual_seed(0)
    crops = np.concatenate([each.crops[:_EPISODES_A_SET] for each in sets])
    labels = torch.from_numpy(np.concatenate([each.labels[:_EPISODES_A_SET] for each in sets]))
    with torch.no_grad():
        batches = np.array_split(crops, len(crops) // 16)
        read = torch.cat([network(vary(np.concatenate(batch), random)) for batch in batches])
    read = read.reshape(labels.shape)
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
    return head
