"""Varies training crops in the ways that cameras, light and landmark noise do.

Crops are float32 grey levels, (faces, 1, size, size), on any device.
"""

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor
from torch.nn import functional


def vary_scale(count: int, random: np.random.Generator) -> NDArray[np.float64]:
    """As `vary_frame`, but only the KBSS paper's zoom of 90% to 110%."""
    frames = np.zeros((count, 4))
    frames[:, 2] = 1 / random.uniform(0.9, 1.1, count)
    return frames


def vary_frame(count: int, random: np.random.Generator) -> NDArray[np.float64]:
    """(count, 4): shifts across and down as shares of the side, a factor for it, and a turn."""
    frames = random.normal(0, [0.012, 0.012, 0.03, 0.035], (count, 4))
    frames[:, 2] = np.exp(frames[:, 2])
    return frames


def reframe(wide: Tensor, frames: NDArray[np.float64], size_px: int) -> Tensor:
    """Cut crops from the middle of wider ones, each moved by its row of `frames`."""
    dx, dy, zoom, turn = frames.T
    cos, sin = zoom * np.cos(turn), zoom * np.sin(turn)
    matrices = np.array([[cos, sin], [-sin, cos], [2 * dx, 2 * dy]]).transpose(2, 0, 1)
    steps = (torch.arange(size_px, device=wide.device) + 0.5) * 2 / size_px - 1
    ones = torch.ones(size_px, size_px, device=wide.device)
    points = torch.stack([steps * ones, steps[:, None] * ones, ones], -1).flatten(0, 1)
    grid = points @ _like(wide, matrices * size_px / wide.shape[-1])
    # A linear filter would blur them, and a model would then meet sharper crops than it knows.
    return functional.grid_sample(wide, grid.unflatten(1, ones.shape), "bicubic", "border", False)


def vary_light(crops: Tensor, random: np.random.Generator) -> Tensor:
    """Mirror some, and change the gamma, side light, sharpness and noise of each."""
    count, size = len(crops), crops.shape[-1]

    def each(values: ArrayLike) -> Tensor:
        return _like(crops, values).reshape(count, 1, 1, 1)

    gamma, across, down = map(each, random.normal(0, [0.25, 0.2, 0.2], (count, 3)).T)
    ramp = torch.linspace(-1, 1, size, device=crops.device)
    levels = (crops / 255).clamp_(min=1e-4).log_().mul_(gamma.exp())
    levels.add_(across * ramp).add_(down * ramp[:, None]).exp_()
    mirrored = torch.from_numpy(np.flatnonzero(random.random(count) < 0.5)).to(crops.device)
    levels[mirrored] = levels[mirrored].flip(-1)
    # Towards a blur for small and moving faces, and away from it for sharpened video.
    apart_px = (ramp - ramp[:, None]) * (size - 1) / 2
    blur = (-0.5 * (apart_px / random.uniform(0.5, 1.1)) ** 2).clamp_(min=-30).softmax(dim=1)
    softness = random.uniform(-0.8, 1.0, count) * (random.random(count) < 0.5)
    levels.lerp_(blur @ levels @ blur.T, each(softness))
    source = torch.Generator(crops.device).manual_seed(int(random.integers(2**62)))
    noise = torch.randn(levels.shape, generator=source, device=crops.device)
    spread = each(random.uniform(0, 0.08, count)) * levels.flatten(1).std(1).reshape(gamma.shape)
    return levels.addcmul_(noise, spread).mul_(255)


def _like(crops: Tensor, values: ArrayLike) -> Tensor:
    return torch.tensor(np.asarray(values, np.float32), device=crops.device)
