"""Puts each label on its frame, and notices those that have none or share one."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .labels import Clip, Coding, Unit

_PUBLISHED_OVERRUN = 2
"""A published set's labels may outlast its video by this many frames."""


def by_frame(
    codings: Sequence[Coding], times_s: NDArray[np.float64], problems: list[str]
) -> dict[int, float]:
    """One AU's labels for one clip, in order of frame. What is wrong is added to `problems`."""
    count = len(times_s)
    firsts: dict[int, tuple[float, Coding, int]] = {}
    for coding in codings:
        frames = _frames(coding, times_s).tolist()
        for index, (frame, level) in enumerate(zip(frames, coding.intensities, strict=True)):
            if frame < count:
                earlier, first, at = firsts.setdefault(frame, (level, coding, index))
                if earlier != level and _in_words(earlier) != _in_words(level):
                    problems.append(
                        f"{coding.place(index)}: {coding.au} in {_frame_name(coding.clip, frame)} "
                        f"is {_in_words(level)} here, and {_in_words(earlier)} in "
                        f"{first.place(at)}. Keep one of them."
                    )
            elif frame >= count + _PUBLISHED_OVERRUN * coding.published and not np.isnan(level):
                problems.append(
                    f"{coding.place(index)}: it is past the end of {coding.clip.path.name}, whose "
                    f"{count} frames count from 0 and end at {times_s[-1]:.2f} s. "
                    "Correct it, or check the video."
                )
    return {frame: firsts[frame][0] for frame in sorted(firsts)}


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
