"""The loss of one training step: draws a batch, varies its crops and runs the network on them."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from ...engines.network import AuNetwork
from ..augment import reframe, vary_frame, vary_light, vary_scale
from ..data import LabelledClip
from ..data.crops import MARGIN_PX
from .losses import tuple_loss
from .settings import Method, Settings
from .tuples import ClipFrame, Sampler

FRAMES_A_TUPLE = 7
"""S, A, B, E, N, and A and B mirrored."""


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def has_bfloat16(device: torch.device) -> bool:
    """In hardware. Emulated, it is slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu._is_avx512_bf16_supported())


class Objective:
    """The network's outputs belong to `aus`, which take turns in a batch."""

    def __init__(
        self,
        network: AuNetwork,
        aus: Sequence[str],
        clips: Sequence[LabelledClip],
        settings: Settings,
    ) -> None:
        self._network, self._settings = network, settings
        self._device = next(network.parameters()).device
        self._bfloat16 = has_bfloat16(self._device)
        self._samplers = [Sampler([clip for clip in clips if clip.au == au]) for au in aus]

    def loss(self, step: int) -> Tensor:
        """The batch depends on the seed and the step alone, so a resumed run draws the same."""
        settings = self._settings
        random = np.random.default_rng([settings.seed, step])
        outputs = (step * settings.batch + np.arange(settings.batch)) % len(self._samplers)
        if settings.method.terms == ("label",):
            return self._of_frames(outputs.tolist(), random)
        return self._of_tuples(outputs.tolist(), random)

    def _of_frames(self, outputs: list[int], random: np.random.Generator) -> Tensor:
        draw = Sampler.labelled_frame if self._settings.method is Method.CNN_F else Sampler.keyframe
        outputs = outputs * FRAMES_A_TUPLE
        frames = [draw(self._samplers[output], random) for output in outputs]
        _, read = self._run(self._crops(frames, random), outputs)
        # Twice, as a tuple has two labels.
        return 2 * (read - self._labels(frames)).square().mean()

    def _of_tuples(self, outputs: list[int], random: np.random.Generator) -> Tensor:
        method, count = self._settings.method, len(outputs)
        tuples = [self._samplers[output].frame_tuple(random) for output in outputs]
        roles = ["A", "B", "S", "E", *(["N"] if "con" in method.terms else [])]
        crops = self._crops([each.frame(role) for role in roles for each in tuples], random)
        if "sym" in method.terms:
            roles += ["A'", "B'"]
            crops = torch.cat([crops, crops[: 2 * count].flip(-1)])
        features, read = (
            dict(zip(roles, values.split(count), strict=True))
            for values in self._run(crops, outputs * len(roles))
        )
        labels = {role: self._labels([each.frame(role) for each in tuples]) for role in "SE"}
        present = [(each.inner is not None, each.neutral is not None) for each in tuples]
        has_inner, has_neutral = torch.tensor(present, device=self._device).T
        knowledge = self._settings.knowledge
        return tuple_loss(features, read, labels, has_inner, has_neutral, method, knowledge).mean()

    def _labels(self, frames: list[ClipFrame]) -> Tensor:
        return torch.tensor([[float(clip.levels[at])] for clip, at in frames], device=self._device)

    def _crops(self, frames: list[ClipFrame], random: np.random.Generator) -> Tensor:
        stored = np.stack([clip.crops.read([frame]) for clip, frame in frames])
        wide = torch.from_numpy(stored).to(self._device).float()
        size_px = wide.shape[-1] - 2 * MARGIN_PX
        if self._settings.from_scratch:
            return reframe(wide, vary_scale(len(wide), random), size_px)
        return vary_light(reframe(wide, vary_frame(len(wide), random), size_px), random)

    def _run(self, crops: Tensor, outputs: list[int]) -> tuple[Tensor, Tensor]:
        """Each crop's features and intensity, for its own AU alone."""
        with torch.autocast(self._device.type, torch.bfloat16, enabled=self._bfloat16):
            features, read = self._network.features_and_intensities(crops)
        rows = torch.arange(len(crops), device=self._device)
        own = torch.tensor(outputs, device=self._device)
        return features[rows, own], read[rows, own, None]
