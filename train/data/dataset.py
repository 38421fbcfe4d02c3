"""Labels joined to their faces: what training and evaluation read."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...facs import MAX_INTENSITY, InputError, LabelError
from .crops import ClipCrops
from .keyframes import find_segments, is_dense
from .labels import NO_SUBJECT, Clip, Coding
from .placing import by_frame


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
            clips.append(_labelled_clip(group, cut, problems))
    problems += unreadable.values()
    if needs_neutral and not unreadable:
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


def _labelled_clip(codings: list[Coding], crops: ClipCrops, problems: list[str]) -> LabelledClip:
    first, clip = codings[0], codings[0].clip
    labels = by_frame(codings, crops.times_s, problems)
    marked = np.array(list(labels), np.intp)
    levels = np.full(len(crops.usable), np.nan, np.float32)
    levels[marked] = list(labels.values())
    coded = ~np.isnan(levels)
    unread = int((coded & ~crops.usable).sum())
    if 2 * unread > coded.sum() and not (first.published or clip.is_album):
        problems.append(
            f"{first.place(0)}: in most labelled frames of {clip.path.name}, the face is missing, "
            "too small, turned away, or beside another of like size. "
            "Crop the video to the subject, or leave it out."
        )
    levels[~crops.usable] = np.nan
    if clip.is_album:
        segments = np.flatnonzero(~np.isnan(levels)).repeat(2).reshape(-1, 2)
    else:
        segments = find_segments(marked, levels[marked], first.published or is_dense(marked))
    return LabelledClip(
        au=first.au,
        subject=clip.subject,
        name=str(clip.path),
        crops=crops,
        levels=levels,
        segments=segments,
        unread=unread,
        place=first.place(0),
        published=first.published,
        is_album=clip.is_album,
        top=1 if first.yes_no else MAX_INTENSITY,
    )
