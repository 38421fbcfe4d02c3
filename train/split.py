"""Divides labelled clips by subject, so that nobody is on both sides."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..facs import TrainingError
from .data import LabelledClip
from .data.dataset import subjects_of

_DRAWS = 200


@dataclass(frozen=True)
class Split:
    training: list[LabelledClip]
    held_out: list[LabelledClip]

    @classmethod
    def of(cls, clips: Sequence[LabelledClip], held_out: Collection[str]) -> Self:
        return cls(
            [clip for clip in clips if clip.subject not in held_out],
            [clip for clip in clips if clip.subject in held_out],
        )


def hold_out(clips: Sequence[LabelledClip], share: float, seed: int) -> Split:
    """Hold out about `share` of the subjects, such that each AU moves on both sides.

    Photos of nobody in particular always train: any of them might show someone held out.
    """
    aus, subjects = {clip.au for clip in clips}, subjects_of(clips)
    if still := aus - _moving(clips):
        raise TrainingError(
            f"Every label of {min(still)} on a face that can be seen is the same. "
            "Label both peaks and valleys."
        )
    if not (share and subjects):
        return Split.of(clips, ())
    count = max(min(round(share * len(subjects)), len(subjects) - 1), 1)
    random = np.random.default_rng(seed)
    for _ in range(_DRAWS):
        split = Split.of(clips, random.permutation(subjects)[:count].tolist())
        if _moving(split.training) == _moving(split.held_out) == aus:
            return split
    raise TrainingError(
        f"Too few subjects show {', '.join(sorted(aus))} to hold some out. Label more subjects, "
        "or give --held-out 0 to train on all of them without a check."
    )


def _moving(clips: Sequence[LabelledClip]) -> set[str]:
    """The AUs that have keyframes of more than one intensity."""
    levels = {(clip.au, level) for clip in clips for level in clip.levels[clip.keyframes].tolist()}
    aus = [au for au, _ in levels]
    return {au for au in set(aus) if aus.count(au) > 1}
