"""What counts as active, and as an event."""

from dataclasses import dataclass

from ..facs import ACTIVE


@dataclass(frozen=True)
class Thresholds:
    active: float = ACTIVE
    release: float = ACTIVE / 2
    min_duration_s: float = 0.05
    max_gap_s: float = 0.2

    def __str__(self) -> str:
        return (
            f"An AU is active at {self.active:g} or more. "
            f"An event is a stretch at {self.release:g} "
            f"or more that reaches {self.active:g} and lasts {self.min_duration_s:g} s or more. "
            f"A gap of over {self.max_gap_s:g} s ends it."
        )
