"""Trains the default model's network."""

from pathlib import Path

import torch

from facsline.engines.network import AuNetwork
from facsline.train.checkpoint import Stateful, resume, save

from .muon import Muon
from .objective import Objective

STEPS = 14_000
_WARM_UP_STEPS, _COOLING = 50, 0.7
"""The rates rise, hold, and fall straight to 0 over that share of the run."""
_ADAM_RATE, _MUON_RATE, _WEIGHT_DECAY = 3e-3, 0.015, 0.05
_SAVE_EVERY = 500


def fit(network: AuNetwork, objective: Objective, checkpoint: Path) -> None:
    """Train `network` in place, from `checkpoint` if it exists."""
    network.to(memory_format=torch.channels_last).train()
    first, *hidden, last = (weight for weight in network.parameters() if weight.ndim > 1)
    others = [first, last, *(weight for weight in network.parameters() if weight.ndim == 1)]
    optimisers = [
        torch.optim.Adam(others, _ADAM_RATE, fused=True),
        Muon(hidden, _MUON_RATE, _WEIGHT_DECAY),
    ]
    schedules = [torch.optim.lr_scheduler.LambdaLR(each, _share_of_rate) for each in optimisers]
    parts: list[Stateful] = [network, *optimisers, *schedules]
    resume(parts, checkpoint)
    total = 0.0
    for step in range(schedules[0].last_epoch, STEPS):
        loss = objective.loss(step)
        network.zero_grad()
        loss.backward()
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            schedule.step()
        total += loss.item()
        if (step + 1) % _SAVE_EVERY == 0:
            save(parts, checkpoint)
            print(f"step {step + 1} of {STEPS}: loss {total / _SAVE_EVERY:.4f}", flush=True)
            total = 0.0
    network.eval()


def _share_of_rate(step: int) -> float:
    return min((step + 1) / _WARM_UP_STEPS, 1, (1 - step / STEPS) / _COOLING)
