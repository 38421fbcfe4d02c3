"""Which AUs a generated face moves together, and the labels that follow."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from facsline.facs import AU_NAMES

IN_UPPER = np.isin(list(AU_NAMES), ["AU01", "AU02", "AU04", "AU05", "AU06", "AU07", "AU09", "AU45"])
"""Whether each AU moves the upper half of the face."""

_UPPER = {
    **{"1 2": 5, "1 2 5": 4, "1": 2, "2": 1.5, "1 4": 3, "1 2 4 5": 1, "1 4 7": 0.7, "5": 2.5},
    **{"4": 5, "4 7": 3, "4 5": 1, "4 6 7": 1, "7": 2.5, "6 7": 1, "6": 0.7, "45": 6},
    **{"4 45": 1.2, "1 2 45": 1, "4 6 7 45": 0.5, "9": 2.5, "4 7 9": 2, "4 6 7 9": 2},
}
_LOWER = {
    **{"12": 3, "12 25": 1, "12 26": 0.7, "10 12 25": 0.7, "14": 3, "14 17": 0.5, "14 24": 0.7},
    **{"15": 3, "15 17": 4, "17": 3, "17 24": 1, "15 25": 0.5, "15 20 25": 0.7, "12 17": 0.3},
    **{"10 25": 2, "10": 0.7, "10 17": 0.7, "10 15 17": 0.5, "10 26": 0.7, "10 20 25": 0.7},
    **{"20": 1.2, "20 25": 2, "20 26": 1, "25": 1.5, "26": 4, "18": 2, "18 26": 1},
    **{"24": 3, "28": 2},
}
"""AUs that are seen together, and how often each set is drawn."""
_LOOK_ALIKE = {
    "AU06": ("AU07",),
    "AU07": ("AU06",),
    "AU09": ("AU04", "AU06", "AU07", "AU10"),
    "AU28": ("AU24", "AU17"),
}
"""AUs whose absence a generated face cannot vouch for while another moves."""
_LIP_GAPS_CM = (0.03, 0.15, 0.4, 1.0, 2.0, 3.0)
"""At each level of AU25."""
_COLUMN = {au: column for column, au in enumerate(AU_NAMES)}


@dataclass(frozen=True)
class Episode:
    peaks: dict[str, float]
    """Up to 6, so that readings reach the top of the scale before they are clipped to it."""
    shares: NDArray[np.float64]
    """How far towards the peak each frame is: the valley, two frames on the way, and the peak."""

    @property
    def parts_lips(self) -> bool:
        return "AU25" in self.peaks or "AU26" in self.peaks

    def labels(self, rest: NDArray[np.float32], gaps_cm: list[float]) -> NDArray[np.float32]:
        """(frames, AUs), from the labels at rest and each frame's lip gap. NaN is unknown."""
        labels = np.tile(rest, (len(self.shares), 1))
        for au in self.peaks:
            labels[1:, [_COLUMN[other] for other in _LOOK_ALIKE.get(au, ())]] = np.nan
        for au, peak in self.peaks.items():
            labels[:, _COLUMN[au]] = rest[_COLUMN[au]] + peak * self.shares
        parted = np.interp(gaps_cm, _LIP_GAPS_CM, range(len(_LIP_GAPS_CM)))
        labels[:, _COLUMN["AU25"]] = np.maximum(parted, rest[_COLUMN["AU25"]])
        return labels


def draw_episode(random: np.random.Generator, upper: bool = True, lower: bool = True) -> Episode:
    """`upper` and `lower` say which halves of the face are free to move."""
    both = upper and lower
    if both and random.random() < 0.35:
        upper = random.random() < 0.5
        lower = not upper
    peaks = (_draw(_UPPER, random) if upper else {}) | (_draw(_LOWER, random) if lower else {})
    # A real broad smile lifts the cheeks.
    if peaks.get("AU12", 0) > 2.5:
        peaks["AU06"] = (peaks["AU12"] - 2) * random.uniform(0.3, 1.3)
    return Episode(peaks, np.array([0, random.uniform(0.15, 0.45), random.uniform(0.5, 0.8), 1]))


def _draw(sets: Mapping[str, float], random: np.random.Generator) -> dict[str, float]:
    chances = np.array(list(sets.values()))
    numbers = random.choice(list(sets), p=chances / chances.sum()).split()
    effort = random.uniform(2.5, 6)
    return {f"AU{number:0>2}": effort * random.uniform(0.65, 1) for number in numbers}
