"""Sets a model's readings beside the labels. Loads no torch."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from ..engines import ModelRunner
from .data import LabelledClip
from .metrics import Agreement, Floats, agreement, rounded


@dataclass
class Readings:
    """One AU's labelled frames."""

    by_subject: dict[str, Floats] = field(default_factory=dict)
    """(frames, 2): the label, and the frame's own reading, not smoothed."""

    @property
    def pairs(self) -> Floats:
        return np.concatenate(list(self.by_subject.values()))

    def score(self, whole_levels: bool) -> Agreement:
        return agreement([rounded(p) if whole_levels else p for p in self.by_subject.values()])


def read_labelled(runner: ModelRunner, clips: Iterable[LabelledClip]) -> dict[str, Readings]:
    """By AU. One with no label on a readable face is left out."""
    by_video = defaultdict(list)
    for clip in clips:
        by_video[clip.crops].append(clip)
    results: defaultdict[str, Readings] = defaultdict(Readings)
    for crops, group in by_video.items():
        read = np.full((len(crops.usable), len(runner.model.aus)), np.nan)
        for frames in crops.in_batches(np.unique(np.concatenate([c.labelled for c in group]))):
            read[frames] = runner.infer(crops.read_as_served(frames))
        for clip in group:
            own = read[:, runner.model.aus.index(clip.au)].clip(0, clip.top)
            pairs = np.c_[clip.levels, own][clip.labelled]
            if len(pairs):
                subjects = results[clip.au].by_subject
                subjects[clip.subject] = np.r_[subjects.get(clip.subject, pairs[:0]), pairs]
    return dict(sorted(results.items()))
