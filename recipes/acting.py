"""What a rendered head does over time: AU episodes with exact intensities, pose and light."""

import itertools
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from facsline.facs import MAX_INTENSITY

from .head_shapes import RESTING, WAYS, file_names

FPS = 20
"""As in DISFA."""

_ACTED = ("AU01", "AU02", "AU04", "AU12", "AU15", "AU17", "AU26", "AU45")
_RIVALS = [("AU01", "AU04"), ("AU02", None), ("AU12", "AU15"), ("AU17", "AU26")]
"""AUs that would cancel out take turns. None is a turn of rest."""


@dataclass(frozen=True)
class Performance:
    keyframes: dict[str, dict[int, int]]
    """Each AU's intensity by frame, at both ends of every peak and valley."""
    intensities: dict[str, NDArray[np.float64]]
    """Each AU's in every frame."""
    shapes: dict[str, NDArray[np.float64]]
    """Each shape's weight in every frame, by its name in a head's file."""


def perform(frames: int, random: np.random.Generator) -> Performance:
    keyframes = {"AU45": _blinks(frames, random)}
    for rivals in _RIVALS:
        keyframes |= _episodes(rivals, frames, random)
    keyframes = {au: {0: 0, **keyframes[au], frames - 1: 0} for au in _ACTED}
    intensities = {au: _between(marks, random) for au, marks in keyframes.items()}
    # No two faces rest alike, so a shape's weight alone does not give the intensity away.
    weights = {shape: np.full(frames, random.uniform(-0.15, 0.15)) for shape in RESTING}
    for au in _ACTED:
        ways = WAYS[au]
        episode = np.cumsum(intensities[au] == 0)
        mix = random.dirichlet([0.5] * len(ways), frames + 1)[episode]
        for way, share in zip(ways, mix.T, strict=True):
            for shape, full in way.items():
                moved = full * share * intensities[au] / MAX_INTENSITY
                weights[shape] = weights.get(shape, 0) + moved
    shapes: dict[str, NDArray[np.float64]] = {}
    for shape, weight in weights.items():
        names = file_names(shape)
        lean = 0 if len(names) == 1 or shape == "eyeClose" else random.uniform(-0.12, 0.12)
        shapes |= {name: weight * (1 + lean * (-1) ** side) for side, name in enumerate(names)}
    return Performance(keyframes, intensities, shapes)


def wander(
    frames: int, period_s: float, spreads: list[float], random: np.random.Generator
) -> NDArray[np.float64]:
    """(frames, spreads): smooth curves about 0, each with that standard deviation."""
    time_s = np.arange(frames)[:, None, None] / FPS
    rates = random.uniform(0.3, 1.7, (len(spreads), 4)) / period_s
    waves = np.sin(2 * np.pi * (rates * time_s + random.random(rates.shape)))
    return np.asarray(waves.sum(axis=2) / np.sqrt(2) * spreads)


def _episodes(
    rivals: tuple[str | None, ...], frames: int, random: np.random.Generator
) -> dict[str, dict[int, int]]:
    def after(low_s: float, high_s: float) -> int:
        return round(random.uniform(low_s, high_s) * FPS)

    keyframes: dict[str, dict[int, int]] = {au: {} for au in rivals if au}
    end = 0
    for au in itertools.cycle(rivals if random.random() < 0.5 else rivals[::-1]):
        steps = [after(0.5, 2.5), after(0.8, 3), after(0.2, 1.2), after(0.8, 3)]
        start, top, fading, end = (end + np.cumsum(steps)).tolist()
        if end >= frames - 1:
            break
        if au:
            peak = int(random.integers(1, 6))
            keyframes[au] |= {start: 0, top: peak, fading: peak, end: 0}
    return keyframes


def _blinks(frames: int, random: np.random.Generator) -> dict[int, int]:
    starts = np.cumsum(random.integers(2 * FPS, 12 * FPS, frames // FPS))
    blink = {0: 0, 3: 5, 8: 0}
    return {
        start + offset: level
        for start in starts[starts < frames - 10].tolist()
        for offset, level in blink.items()
    }


def _between(keyframes: dict[int, int], random: np.random.Generator) -> NDArray[np.float64]:
    """A curve through the keyframes that is monotone between them, at an uneven pace."""
    curve = np.zeros(max(keyframes) + 1)
    for (start, first), (end, last) in itertools.pairwise(keyframes.items()):
        shares = np.r_[0, np.cumsum(random.dirichlet([1.5] * 3))]
        done = np.interp(np.linspace(0, 3, end - start + 1), range(4), shares)
        curve[start : end + 1] = first + (last - first) * done
    return np.abs(curve.round(2))
