"""Puts each label on its frame, and checks the labels against the videos and each other."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...facs import MAX_INTENSITY, InputError, LabelError
from .crops import ClipCrops
from .keyframes import find_segments, is_dense
from .labels import NO_SUBJECT, Clip, Coding, Unit

_PUBLISHED_OVERRUN = 2
"""A published set's labels may outlast its video by this many frames."""


@dataclass(frozen=True, eq=False)
class LabelledClip:
    """One AU in one clip."""

    au: str
    subject: str
    name: str
    crops: ClipCrops
    levels: NDArray[np.float32]
    """For each frame; NaN unless it has both a label and the subject's face."""
    segments: NDArray[np.intp]
    """(segments, 2): the keyframes at the ends of each stretch that is flat or monotone."""
    unread: int
    """The labels on frames without the subject's face."""
    place: str
    """The file and row of its first label."""
    published: bool = False
    is_album: bool = False
    """Whether its frames are unrelated photos. Each is then a segment of its own."""
    top: float = MAX_INTENSITY
    """The highest label, which also stands for any intensity above it: 1 for yes/no labels."""

    @property
    def labelled(self) -> NDArray[np.intp]:
        return np.flatnonzero(~np.isnan(self.levels))

    @property
    def keyframes(self) -> NDArray[np.intp]:
        return np.unique(self.segments)

    @property
    def neutrals(self) -> NDArray[np.intp]:
        return np.compress(self.levels[self.keyframes] == 0, self.keyframes)


def subjects_of(clips: Iterable[LabelledClip]) -> list[str]:
    return sorted({clip.subject for clip in clips} - {NO_SUBJECT})


def place_labels(
    codings: Sequence[Coding],
    crops: Mapping[Clip, ClipCrops | InputError],
    needs_neutral: bool = False,
) -> list[LabelledClip]:
    """Raises `LabelError` with every problem that it finds."""
    groups = defaultdict(list)
    for coding in codings:
        groups[coding.clip, coding.au].append(coding)
    problems: list[str] = []
    unreadable: dict[Clip, str] = {}
    clips = []
    for (clip, _), group in groups.items():
        cut = crops[clip]
        if isinstance(cut, InputError):
            unreadable.setdefault(clip, f"{group[0].place(0)}: {cut}")
        else:
            clips.append(_place(group, cut, problems))
    problems += unreadable.values()
    if needs_neutral and not problems:
        problems += [
            f"{clip.place}: subject {clip.subject} has no neutral frame for {clip.au}. "
            "Label a frame with intensity 0, in which the face can be seen."
            for clip in without_neutral(clips)
            if not clip.published
        ]
    if problems:
        raise LabelError(list(dict.fromkeys(problems)))
    # The order of a table's rows must not change what a seed gives.
    return sorted(clips, key=lambda clip: (clip.au, clip.subject, clip.name))


def without_neutral(clips: Sequence[LabelledClip]) -> list[LabelledClip]:
    """The first clip of each subject and AU that has no neutral keyframe in any."""
    neutral = {
        (clip.subject, clip.au) for clip in clips if len(clip.neutrals) and not clip.is_album
    }
    firsts = {(clip.subject, clip.au): clip for clip in reversed(clips) if not clip.is_album}
    return [clip for key, clip in sorted(firsts.items()) if key not in neutral]


def _place(codings: list[Coding], crops: ClipCrops, problems: list[str]) -> LabelledClip:
    first, count = codings[0], len(crops.usable)
    levels = np.full(count, np.nan, np.float32)
    givers: dict[int, tuple[float, Coding, int]] = {}
    for coding in codings:
        frames = _frames(coding, crops.times_s).tolist()
        for index, (frame, level) in enumerate(zip(frames, coding.intensities, strict=True)):
            if frame >= count:
                if not (
                    np.isnan(level) or (coding.published and frame < count + _PUBLISHED_OVERRUN)
                ):
                    problems.append(
                        f"{coding.place(index)}: it is past the end of {first.clip.path.name}, "
                        f"whose {count} "
                        "frames "
                        f"count from 0 and end at {crops.times_s[-1]:.2f} s. "
                        "Correct it, or check the video."
                    )
                continue
            earlier, giver, at = givers.setdefault(frame, (level, coding, index))
            levels[frame] = level
            if earlier != level and _in_words(earlier) != _in_words(level):
                problems.append(
                    f"{coding.place(index)}: {coding.au} in {_frame_name(first.clip, frame)} is "
                    f"{_in_words(level)} "
                    f"here, and {_in_words(earlier)} in {giver.place(at)}. Keep one of them."
                )
    coded = ~np.isnan(levels)
    unread = int((coded & ~crops.usable).sum())
    if 2 * unread > coded.sum() and not (first.published or first.clip.is_album):
        problems.append(
            f"{first.place(0)}: in most labelled frames of {first.clip.path.name}, the face is "
            "missing, too small, "
            "turned away, or beside another of like size. "
            "Crop the video to the subject, or leave it out."
        )
    levels[~crops.usable] = np.nan
    marked = np.array(sorted(givers), np.intp)
    if first.clip.is_album:
        segments = np.flatnonzero(~np.isnan(levels)).repeat(2).reshape(-1, 2)
    else:
        segments = find_segments(marked, levels[marked], first.published or is_dense(marked))
    return LabelledClip(
        first.au,
        first.clip.subject,
        str(first.clip.path),
        crops,
        levels,
        segments,
        unread,
        first.place(0),
        first.published,
        first.clip.is_album,
        1 if first.yes_no else MAX_INTENSITY,
    )


def _frame_name(clip: Clip, frame: int) -> str:
    return clip.pictures[frame].name if clip.is_album else f"frame {frame} of {clip.path.name}"


def _in_words(level: float) -> str:
    return "not coded" if np.isnan(level) else f"{level:g}"


def _frames(coding: Coding, times_s: NDArray[np.float64]) -> NDArray[np.intp]:
    """The nearest frame to each label, or a number past the last."""
    positions = np.asarray(coding.positions)
    if coding.unit is Unit.FRAMES:
        return positions.astype(np.intp)
    count = len(times_s)
    step_s = (times_s[-1] - times_s[0]) / max(count - 1, 1)
    # The moment at which the last frame ends is still within the video.
    edges = np.r_[times_s, times_s[-1] + step_s, times_s[-1] + 2 * step_s]
    frames = np.searchsorted((edges[1:] + edges[:-1]) / 2, positions)
    past = frames > count
    if coding.unit is Unit.SPANS:
        frames[1::2] = np.maximum(frames[1::2] - 1, frames[::2])
    return np.where(past, count, frames.clip(max=count - 1))
