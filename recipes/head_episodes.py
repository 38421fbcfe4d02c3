"""Takes a rendered head through an episode. Its pose and light change from frame to frame."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from facsline.facs import AU_NAMES, MAX_INTENSITY

from .expressions import Episode, draw_episode
from .head_shapes import RESTING, WAYS, file_names
from .heads import Head, Light

SIZE = (144, 176)

_WAYS = WAYS | {"AU26": [{"MouthOpen": 1.6}, {"MouthOpen": 0.5, "Shout": 0.5}]}
"""The jaw drops as far as a real one does."""
_GAPS_CM = {"MouthOpen": 1.5, "Shout": 4.0, "lipUp": 0.7, "lipDown": 0.7, "smileOpen": 0.8}
"""How far each shape parts the lips."""
_UNSURE = {"AU09": ("AU15", "AU17"), "AU12": ("AU06",)}
"""What else the heads' shapes for an AU may move."""


@dataclass(frozen=True)
class Rendered:
    pictures: list[NDArray[np.uint8]]
    labels: NDArray[np.float32]


def render_episodes(head: Head, random: np.random.Generator, restless: float) -> Iterator[Rendered]:
    """`restless` is the share of episodes in which the pose and the light change much."""
    while True:
        episode = draw_episode(random)
        # The heads have no shape for some AUs.
        episode = replace(episode, peaks={au: p for au, p in episode.peaks.items() if au in _WAYS})
        if episode.peaks:
            yield _render(head, episode, random, 1 if random.random() < restless else 0.2)


def _render(head: Head, episode: Episode, random: np.random.Generator, unrest: float) -> Rendered:
    rest = {shape: random.uniform(-0.12, 0.12) for shape in RESTING}
    peak: defaultdict[str, float] = defaultdict(float)
    for au, level in episode.peaks.items():
        ways = _WAYS[au]
        for way, part in zip(ways, random.dirichlet([0.5] * len(ways)), strict=True):
            for shape, full in way.items():
                peak[shape] += full * part * level / MAX_INTENSITY
    usual = random.normal([0, 0, 0, 0, 0.4, 0.45], [10, 7, 4, 0.5, 0.3, 0.1])
    red, green, blue = random.uniform(0.1, 0.9) * random.uniform(0.8, 1.2, 3)
    pictures = []
    for share in episode.shares:
        weights = {
            name: rest.get(shape, 0) + share * peak[shape]
            for shape in [*rest, *peak]
            for name in file_names(shape)
        }
        change = unrest * random.normal(0, [11, 7, 3, 0.5, 0.3, 0.1])
        yaw, pitch, roll, across, up, ambient = usual + change
        light = Light((across, up, 1), np.clip(ambient, 0.15, 0.7), (red, green, blue))
        pictures.append(head.render(weights, (yaw, pitch, roll), light))
    gap_cm = sum(peak[shape] * full for shape, full in _GAPS_CM.items())
    labels = episode.labels(np.zeros(len(AU_NAMES), np.float32), list(gap_cm * episode.shares))
    for au, unsure in _UNSURE.items():
        if au in episode.peaks:
            labels[1:, [name in unsure and name not in episode.peaks for name in AU_NAMES]] = np.nan
    # The heads have no wrinkles, so shapes that raise and lower the brows leave nothing to see.
    if "AU01" in episode.peaks and "AU04" in episode.peaks:
        labels[1:, np.isin(list(AU_NAMES), ["AU01", "AU02", "AU04"])] = np.nan
    return Rendered(pictures, labels)
