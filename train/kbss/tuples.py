"""Draws an AU's training tuples, or its labelled frames. Loads no torch."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..data import LabelledClip

_SPACING_S = 0.2
"""The paper's "every fifth frame"."""
_WEIGHED_S = (1.0, 5.0)
"""A segment is drawn in proportion to its length, held within these.

Drawn evenly, half of the labels would be peaks, and a face at rest would read too high. With no
limits, long neutral stretches would take over.
"""

ClipFrame = tuple[LabelledClip, int]


@dataclass(frozen=True)
class FrameTuple:
    """From `s` to `e` the intensity rises or stays. A falling segment is played backwards."""

    clip: LabelledClip
    s: int
    inner: tuple[int, int] | None
    """A and B, unless the segment is too short to hold them."""
    e: int
    neutral: ClipFrame | None
    """N, from any clip of the same subject."""

    def frame(self, role: str) -> ClipFrame:
        """S, A, B, E or N. S stands in for one that is missing."""
        if role == "N" and self.neutral:
            return self.neutral
        a, b = self.inner or (self.s, self.s)
        return self.clip, {"A": a, "B": b, "E": self.e}.get(role, self.s)


class Sampler:
    def __init__(self, clips: Sequence[LabelledClip]) -> None:
        self._photos = [(c, at) for c in clips if c.is_album for at in c.labelled.tolist()]
        clips = [clip for clip in clips if not clip.is_album]
        self._segments = [(clip, s, e) for clip in clips for s, e in clip.segments.tolist()]
        lengths_s = [clip.crops.times_s[e] - clip.crops.times_s[s] for clip, s, e in self._segments]
        self._bounds = np.cumsum(np.clip(lengths_s, *_WEIGHED_S))
        self.has_photos, self.has_video = bool(self._photos), bool(self._segments)
        self._labelled = [(clip, frame) for clip in clips for frame in clip.labelled.tolist()]
        self._neutrals: defaultdict[str, list[ClipFrame]] = defaultdict(list)
        for clip in clips:
            self._neutrals[clip.subject] += [(clip, frame) for frame in clip.neutrals.tolist()]

    def photo(self, random: np.random.Generator) -> ClipFrame:
        return self._photos[random.integers(len(self._photos))]

    def labelled_frame(self, random: np.random.Generator) -> ClipFrame:
        return self._labelled[random.integers(len(self._labelled))]

    def keyframe(self, random: np.random.Generator) -> ClipFrame:
        """Each as often as it is a tuple's S or E."""
        clip, first, last = self._segment(random)
        return clip, first if random.random() < 0.5 else last

    def _segment(self, random: np.random.Generator) -> tuple[LabelledClip, int, int]:
        return self._segments[int(self._bounds.searchsorted(random.random() * self._bounds[-1]))]

    def frame_tuple(self, random: np.random.Generator) -> FrameTuple:
        clip, first, last = self._segment(random)
        inner = _inner_pair(clip, first, last, random)
        neutrals = self._neutrals[clip.subject]
        neutral = neutrals[random.integers(len(neutrals))] if neutrals else None
        if clip.levels[first] > clip.levels[last]:
            return FrameTuple(clip, last, inner and inner[::-1], first, neutral)
        return FrameTuple(clip, first, inner, last, neutral)


def _inner_pair(
    clip: LabelledClip, first: int, last: int, random: np.random.Generator
) -> tuple[int, int] | None:
    frames = first + 1 + np.flatnonzero(clip.crops.usable[first + 1 : last])
    if len(frames) < 2:
        return None
    step_s = (clip.crops.times_s[last] - clip.crops.times_s[first]) / (last - first)
    # A quick movement, such as a blink, has to make do with closer frames.
    stride = min(max(round(_SPACING_S / max(step_s, 1e-6)), 1), len(frames) // 2)
    spaced = frames[random.integers(stride) :: stride]
    a = random.integers(len(spaced))
    b = (a + random.integers(1, len(spaced))) % len(spaced)
    return int(spaced[min(a, b)]), int(spaced[max(a, b)])
