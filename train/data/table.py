"""The plain label table: a row for each label, or for each frame with a column for each AU."""

from array import array
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path

from ...facs import Problem, au_name
from ...facs.sheet import Sheet, is_empty
from .columns import WHEN, Columns
from .labels import Clip, Coding, Unit
from .videos import Videos

_LAST_FRAME = 10**9


def read_table(
    sheet: Sheet, beside: Path, videos: Videos, aus: Collection[str] | None, problems: list[str]
) -> list[Coding]:
    """The labels of `aus`, or of every AU. What is wrong is added to `problems`."""
    table = _Table(sheet, beside, videos)
    # A dense table has millions of labels, so they are packed as they come.
    packed: defaultdict[tuple[Clip, str], array[float]] = defaultdict(lambda: array("d"))
    for number, cells in sheet.rows:
        try:
            for clip, au, position, value in table.labels(number, cells, aus):
                packed[clip, au].extend((number, position, value))
        except Problem as problem:
            problems.append(f"{sheet.place(number)}: {problem}")

    def coding(clip: Clip, au: str, values: array[float]) -> Coding:
        return Coding(
            clip,
            au,
            table.unit,
            values[1::3],
            values[2::3],
            lambda i: sheet.place(int(values[3 * i])),
        )

    return [coding(clip, au, values) for (clip, au), values in packed.items()]


class _Table:
    def __init__(self, sheet: Sheet, beside: Path, videos: Videos) -> None:
        self._sheet, self._beside, self._videos = sheet, beside, videos
        self._columns = columns = Columns(sheet)
        self._video, self._when = columns.first_of("video", "file"), columns.first_of(*WHEN)
        self.unit = Unit.FRAMES if self._when == "frame" else Unit.SECONDS
        for name in ("subject", self._when, *(() if columns.aus else ("au", "intensity"))):
            if name not in columns.index:
                raise columns.refusal(
                    f"there is no {name} column. "
                    "The header needs video, subject, frame or time, AU and intensity."
                )
        if columns.aus and "intensity" in columns.index:
            raise columns.refusal(
                f"there is both an intensity and an {columns.aus[0]} column. Remove one."
            )
        self._clips: dict[tuple[str, str], Clip | None] = {}

    def labels(
        self, number: int, cells: list[str], aus: Collection[str] | None
    ) -> Iterator[tuple[Clip, str, float, float]]:
        """The clip, AU, position and intensity of each label in a row."""
        columns = self._columns
        cells = self._sheet.fitted(cells)
        row = {name: cells[index] for name, index in columns.index.items()}
        if sum(map(bool, row.values())) < 2:
            return  # A remark, or a heading between two parts.
        if columns.aus:
            values = {au: row[au] for au in columns.aus if not is_empty(row[au])}
        elif au := au_name(row["au"]):
            values = {au: row["intensity"]}
        else:
            raise Problem(f'"{row["au"]}" is not an AU. Write its number, such as 12 or AU12.')
        values = {au: cell for au, cell in values.items() if aus is None or au in aus}
        if not values:
            return
        position = self._position(row[self._when])
        levels = {au: self._intensity(cell) for au, cell in values.items()}
        if clip := self._clip(row[self._video], row["subject"], number):
            yield from ((clip, au, position, level) for au, level in levels.items())

    def _clip(self, video: str, subject: str, number: int) -> Clip | None:
        if not (video and subject):
            raise Problem("the video or the subject is empty. Fill both in every row.")
        if (video, subject) not in self._clips:
            # If this raises, the other rows of the same video stay silent.
            self._clips[video, subject] = None
            place = self._sheet.place(number)
            self._clips[video, subject] = self._videos.clip([video], self._beside, subject, place)
        return self._clips[video, subject]

    def _position(self, cell: str) -> float:
        if self._when == "frame":
            frame = self._sheet.whole_number(cell)
            if frame is None or not 0 <= frame <= _LAST_FRAME:
                raise Problem(f'"{cell}" is not a frame. Write a whole number, counting from 0.')
            return frame
        return self._sheet.seconds(cell, in_ms=self._when == "time_ms")

    def _intensity(self, cell: str) -> float:
        if not cell:
            raise Problem("the intensity is empty. Write 0 to 5, or 9 for not coded.")
        return self._columns.level(cell)
