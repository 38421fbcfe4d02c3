"""Varies training crops in the ways that cameras, light and landmark noise do."""

import math

import cv2
import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor


def vary_scale(count: int, random: np.random.Generator) -> NDArray[np.float64]:
    """As `vary_frame`, but only the KBSS paper's zoom of 90% to 110%."""
    frames = np.zeros((count, 6))
    frames[:, 2] = 1 / random.uniform(0.9, 1.1, count)
    return frames


def vary_frame(count: int, random: np.random.Generator) -> NDArray[np.float64]:
    """(count, 6): shifts as shares of the side, a factor for it, a turn, a stretch and a shear."""
    frames = random.normal(0, [0.01, 0.01, 0.025, 0.025, 0.025, 0.02], (count, 6))
    frames[:, 2] = np.exp(frames[:, 2])
    return frames


def reframe(
    wide: NDArray[np.uint8], frames: NDArray[np.float64], size_px: int
) -> NDArray[np.uint8]:
    """Cut crops from the middle of wider ones, (faces, side, side), each by its row of `frames`."""
    dx, dy, zoom, turn, stretch, shear = frames.T
    across = zoom * np.exp(1j * turn)
    down = across * (shear + 1j * (1 + stretch))
    middle, half = (wide.shape[-1] - 1) / 2, (size_px - 1) / 2
    corner = middle * (1 + 1j) + (dx + 1j * dy) * size_px - half * (across + down)
    columns = np.stack([across, down, corner], axis=1)
    matrices = np.stack([columns.real, columns.imag], axis=1)
    crops = np.empty((len(wide), size_px, size_px), np.uint8)
    # A linear filter would blur them, and a model would then meet sharper crops than it knows.
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    for source, matrix, crop in zip(wide, matrices, crops, strict=True):
        cv2.warpAffine(source, matrix, crop.shape, crop, flags, cv2.BORDER_REPLICATE)
    return crops


def as_tensor(crops: NDArray[np.uint8], device: torch.device) -> Tensor:
    """As a network takes them: float32 grey levels, (faces, 1, size, size)."""
    return torch.from_numpy(crops[:, None]).to(device).float()


def vary_light(
    pixels: NDArray[np.uint8], random: np.random.Generator, device: torch.device
) -> Tensor:
    """Mirror some, and change the gamma, side light, sharpness and noise of each."""
    count, size = len(pixels), pixels.shape[-1]
    sides = [cv2.flip(crop, 1) if random.random() < 0.5 else crop for crop in pixels]
    crops = as_tensor(np.asarray(sides, np.uint8), device)

    def each(values: ArrayLike) -> Tensor:
        return _like(crops, values).reshape(count, 1, 1, 1)

    gamma, across, down = map(each, random.normal(0, [0.25, 0.2, 0.2], (count, 3)).T)
    ramp = torch.linspace(-1, 1, size, device=crops.device)
    levels = crops.clamp_(min=0.02).log_().mul_(gamma.exp())
    levels.add_(across * ramp + (1 - gamma.exp()) * math.log(255)).add_(down * ramp[:, None]).exp_()
    # Towards a blur for small and moving faces, and away from it for sharpened video.
    apart_px = (ramp - ramp[:, None]) * (size - 1) / 2
    blur = (-0.5 * (apart_px / random.uniform(0.5, 1.1)) ** 2).clamp_(min=-30).softmax(dim=1)
    softness = random.uniform(-0.8, 1.0, count) * (random.random(count) < 0.5)
    levels.lerp_(blur @ levels @ blur.T, each(softness))
    # Each crop's noise is a window on one stream: drawing it all would cost as much as the rest.
    stream = _like(crops, random.standard_normal(size * size + count * (size + 7), np.float32))
    noise = stream.unfold(0, size * size, size + 7)[:count].reshape(levels.shape)
    contrast = levels[..., ::4, ::4].flatten(1).std(1).reshape(gamma.shape)
    return levels.addcmul_(noise, each(random.uniform(0, 0.08, count)) * contrast)


def _like(crops: Tensor, values: ArrayLike) -> Tensor:
    return torch.tensor(np.asarray(values, np.float32), device=crops.device)
