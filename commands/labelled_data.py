"""Loads labelled video for `train` and `evaluate`, and says what it holds."""

from collections.abc import Sequence
from pathlib import Path

from ..engines import CropSpec
from ..facs import InputError
from ..realtime.tally import counted
from ..train.data import SAMPLE, CropCache, LabelledClip, place_labels
from ..train.data.crops import ClipCrops
from ..train.data.dataset import subjects_of
from ..train.data.labels import Clip, Coding
from .progress import progress_bar
from .terminal import say


def sample(table: str) -> Path:
    say("No --data was given, so this is a SAMPLE of rendered heads, not real people.")
    say(f"It shows the format: {SAMPLE / table}")
    return SAMPLE / table


def load_crops(
    clips: Sequence[Clip], spec: CropSpec, cache: Path | None
) -> dict[Clip, ClipCrops | InputError]:
    crop_cache = CropCache(spec, cache)
    say(f"Finding the faces. Their crops stay in {crop_cache.folder}")
    with progress_bar("Faces, %") as show:
        return crop_cache.load(clips, lambda share: show(100 * share, 100))


def load_clips(
    codings: Sequence[Coding], spec: CropSpec, cache: Path | None, needs_neutral: bool = False
) -> list[LabelledClip]:
    clips = place_labels(codings, load_crops([c.clip for c in codings], spec, cache), needs_neutral)
    for au in sorted({clip.au for clip in clips}):
        say(_describe(au, [clip for clip in clips if clip.au == au]))
    return clips


def _describe(au: str, clips: list[LabelledClip]) -> str:
    video = [clip for clip in clips if not clip.is_album]
    parts = [counted(len(subjects_of(clips)), "named subject")]
    if frames := sum(len(clip.levels) for clip in video):
        labels = sum(len(clip.labelled) for clip in video)
        keyframes = sum(len(clip.keyframes) for clip in video)
        parts.append(f"{frames:,} frames with {labels:,} labels")
        parts.append(f"{keyframes:,} keyframes ({keyframes / frames:.1%} of the frames)")
    if photos := sum(len(clip.labelled) for clip in clips if clip.is_album):
        yes_no = any(clip.top == 1 for clip in clips)
        parts.append(counted(photos, "photo") + (", read as yes/no" if yes_no else ""))
    text = f"{au}: {'; '.join(parts)}."
    if unread := sum(clip.unread for clip in clips):
        text += f" Left out: {counted(unread, 'label')} where the subject's face cannot be read."
    return text
