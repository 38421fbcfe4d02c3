"""The KBSS paper's two experiments, and the figures that it reports for them (its table 2)."""

from collections.abc import Callable
from dataclasses import dataclass

from .data.published import BP4D, DISFA, Layout


@dataclass(frozen=True)
class Protocol:
    title: str
    layout: Layout
    subjects: int
    folds: Callable[[list[str]], list[list[str]]]
    """From all the subjects in order, the test subjects of each fold."""
    paper: dict[str, tuple[float, float]]
    """KBSS's ICC(3,1) and MAE for each AU, on rounded readings."""


PROTOCOLS = {
    "disfa": Protocol(
        "DISFA, 3 folds",
        DISFA,
        subjects=27,
        # The paper does not list its folds.
        folds=lambda subjects: [subjects[first::3] for first in range(3)],
        paper={
            "AU01": (0.23, 0.48),
            "AU02": (0.11, 0.49),
            "AU04": (0.48, 0.57),
            "AU05": (0.25, 0.08),
            "AU06": (0.50, 0.26),
            "AU09": (0.25, 0.22),
            "AU12": (0.71, 0.33),
            "AU15": (0.22, 0.15),
            "AU17": (0.25, 0.44),
            "AU20": (0.06, 0.22),
            "AU25": (0.83, 0.43),
            "AU26": (0.41, 0.36),
        },
    ),
    "fera2015": Protocol(
        "FERA 2015, development subjects",
        BP4D,
        subjects=41,
        folds=lambda subjects: [[subject for subject in subjects if int(subject[1:]) % 2 == 0]],
        paper={
            "AU06": (0.76, 0.56),
            "AU10": (0.75, 0.65),
            "AU12": (0.85, 0.48),
            "AU14": (0.49, 0.98),
            "AU17": (0.51, 0.63),
        },
    ),
}
