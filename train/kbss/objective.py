"""The loss of one training step: draws a batch, varies its crops and runs the network on them."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from ...engines.network import AuNetwork
from ...facs import MAX_INTENSITY
from ..augment import as_tensor, reframe, vary_frame, vary_light, vary_scale
from ..data import LabelledClip
from ..data.crops import MARGIN_PX
from .losses import tuple_loss
from .settings import Method, Settings
from .tuples import ClipFrame, FrameTuple, Sampler

FRAMES_A_TUPLE = 7
"""S, A, B, E, N, and A and B mirrored."""
_PHOTOS_BESIDE = 2
"""For each tuple, where an AU has both: as many as the tuple has labels."""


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
        tuples, tuple_outputs, frames, frame_outputs = [], [], [], []
        for output in outputs.tolist():
            sampler = self._samplers[output]
            if sampler.has_video and settings.method.terms != ("label",):
                tuples.append(sampler.frame_tuple(random))
                tuple_outputs.append(output)
            drawn = self._single_frames(sampler, random)
            frames += drawn
            frame_outputs += [output] * len(drawn)
        roles = ["A", "B", "S", "E", *(["N"] if "con" in settings.method.terms else [])]
        in_tuples = [each.frame(role) for role in roles for each in tuples]
        crops = self._crops(in_tuples + frames, random)
        if "sym" in settings.method.terms:
            roles, crops = (
                ["A'", "B'", *roles],
                torch.cat([crops[: 2 * len(tuples)].flip(-1), crops]),
            )
        # One pass, so that batch statistics are those of video and photos together.
        features, read = self._run(crops, tuple_outputs * len(roles) + frame_outputs)
        split = len(roles) * len(tuples)
        loss = self._of_frames(frames, read[split:]) if frames else read.new_zeros(())
        if tuples:
            loss = loss + self._of_tuples(tuples, roles, features[:split], read[:split])
        return loss

    def _single_frames(self, sampler: Sampler, random: np.random.Generator) -> list[ClipFrame]:
        """Those that stand in for one tuple, or go beside it."""
        method, draws = self._settings.method, []
        if sampler.has_video and method.terms == ("label",):
            draw = sampler.labelled_frame if method is Method.CNN_F else sampler.keyframe
            draws += [draw] * FRAMES_A_TUPLE
        if sampler.has_photos:
            draws += [sampler.photo] * (_PHOTOS_BESIDE if sampler.has_video else FRAMES_A_TUPLE)
        return [draw(random) for draw in draws]

    def _of_frames(self, frames: list[ClipFrame], read: Tensor) -> Tensor:
        errors = read - self._labels(frames)
        # "Yes" is right for any intensity of 1 or more.
        open_ended = [[clip.top < MAX_INTENSITY and bool(clip.levels[at])] for clip, at in frames]
        errors = torch.where(
            torch.tensor(open_ended, device=self._device), errors.clamp(max=0), errors
        )
        # Twice, as a tuple has two labels.
        return 2 * errors.square().mean()

    def _of_tuples(
        self, tuples: list[FrameTuple], roles: list[str], features: Tensor, read: Tensor
    ) -> Tensor:
        by_role = [
            dict(zip(roles, each.split(len(tuples)), strict=True)) for each in (features, read)
        ]
        labels = {role: self._labels([each.frame(role) for each in tuples]) for role in "SE"}
        present = [(each.inner is not None, each.neutral is not None) for each in tuples]
        has_inner, has_neutral = torch.tensor(present, device=self._device).T
        method, knowledge = self._settings.method, self._settings.knowledge
        return tuple_loss(
            by_role[0], by_role[1], labels, has_inner, has_neutral, method, knowledge
        ).mean()

    def _labels(self, frames: list[ClipFrame]) -> Tensor:
        return torch.tensor([[float(clip.levels[at])] for clip, at in frames], device=self._device)

    def _crops(self, frames: list[ClipFrame], random: np.random.Generator) -> Tensor:
        wide = np.concatenate([clip.crops.read([frame]) for clip, frame in frames])
        size_px = wide.shape[-1] - 2 * MARGIN_PX
        if self._settings.from_scratch:
            return as_tensor(reframe(wide, vary_scale(len(wide), random), size_px), self._device)
        crops = reframe(wide, vary_frame(len(wide), random), size_px)
        return vary_light(crops, random, self._device)

    def _run(self, crops: Tensor, outputs: list[int]) -> tuple[Tensor, Tensor]:
        """Each crop's features and intensity, for its own AU alone."""
        with torch.autocast(self._device.type, torch.bfloat16, enabled=self._bfloat16):
            features, read = self._network.features_and_intensities(crops)
        rows = torch.arange(len(crops), device=self._device)
        own = torch.tensor(outputs, device=self._device)
        return features[rows, own], read[rows, own, None]
