"""Loads labelled video for `train` and `evaluate`, and says what it holds."""

from collections.abc import Sequence
from pathlib import Path

from ..engines import CropSpec
from ..realtime.tally import counted
from ..train.data import SAMPLE, CropCache, LabelledClip, place_labels
from ..train.data.dataset import subjects_of
from ..train.data.labels import Coding
from .progress import progress_bar
from .terminal import say


def sample(table: str) -> Path:
    say("No --data was given, so this is a SAMPLE of rendered heads, not real people.")
    say(f"It shows the format: {SAMPLE / table}")
    return SAMPLE / table


def load_clips(
    codings: Sequence[Coding], spec: CropSpec, cache: Path | None, needs_neutral: bool = False
) -> list[LabelledClip]:
    crop_cache = CropCache(spec, cache)
    videos = dict.fromkeys(coding.clip for coding in codings)
    say(
        f"Finding the faces in {counted(len(videos), 'video')}. "
        f"Their crops stay in {crop_cache.folder}"
    )
    with progress_bar("Videos") as show:
        crops = crop_cache.load(videos, lambda done: show(done, len(videos)))
    clips = place_labels(codings, crops, needs_neutral)
    for au in sorted({clip.au for clip in clips}):
        say(_describe(au, [clip for clip in clips if clip.au == au]))
    return clips


def _describe(au: str, clips: list[LabelledClip]) -> str:
    frames = sum(len(clip.levels) for clip in clips)
    labels = sum(len(clip.labelled) for clip in clips)
    keyframes = sum(len(clip.keyframes) for clip in clips)
    text = (
        f"{au}: {counted(len(subjects_of(clips)), 'subject')}, {frames:,} frames, {labels:,} "
        "labels, "
        f"of which {keyframes:,} are keyframes ({keyframes / frames:.1%} of the frames)."
    )
    if unread := sum(clip.unread for clip in clips):
        text += f" Left out: {counted(unread, 'label')} where the subject's face cannot be read."
    return text
