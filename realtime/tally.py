"""Counts what a run has seen."""

from collections import Counter
from collections.abc import Sequence

from .results import FrameResult, Status


class Tally:
    def __init__(self) -> None:
        self.frames = 0
        self.rows: Counter[Status] = Counter()
        self.face_ids: set[int] = set()
        self.skipped = 0
        """Frames that were dropped or damaged."""

    def add(self, result: FrameResult) -> None:
        self.skipped = result.frame - self.frames
        self.frames += 1
        self.rows.update([face.status for face in result.faces] or [Status.NO_FACE])
        self.face_ids.update(face.face_id for face in result.faces)

    def summary(self, calibrated_ids: Sequence[int]) -> str:
        rows = ", ".join(f"{self.rows[status]} {status}" for status in Status if self.rows[status])
        skipped = f" ({self.skipped} lost)" if self.skipped else ""
        faces = counted(len(self.face_ids), "face")
        if calibrated_ids:
            faces += f" (profile on face {', '.join(map(str, sorted(calibrated_ids)))})"
        return f"{counted(self.frames, 'frame')}{skipped}, {faces}; rows: {rows}"


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
