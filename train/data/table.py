"""The plain label table: a row for each label, or for each frame with a column for each AU."""

import re
from array import array
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import lru_cache
from pathlib import Path

from ...facs import au_name
from .labels import NOT_CODED, Clip, Coding, Problem, Unit, intensity
from .sheet import Sheet
from .videos import Videos

_COLUMNS = {
    "video": r"(video|clip|file|recording)(file|name|filename|path|id)?",
    "subject": r"(subject|participant|person)(id|name|code)?",
    "frame": r"frame(number|no|nr|index)?",
    "time": r"time(stamp)?(in)?(s|secs?|seconds)?|seconds",
    "time_ms": r"time(stamp)?(in)?(ms|milliseconds)",
    "au": r"(au|actionunit)(number|no|nr)?",
    "intensity": r"(au)?intensity(05|0to5)?",
}
"""The headings of each column, in lower case and without spaces or punctuation."""
_EMPTY = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-"}
_CLOCK = re.compile(r"(?:([0-9]+):)?([0-9]+):([0-5][0-9](?:[.,][0-9]+)?)")
_LAST_FRAME = 10**9


def is_header(cells: list[str]) -> bool:
    return any(_column(cell) == "video" for cell in cells) and any(
        _column(cell) in ("subject", "intensity") or str(_column(cell)).startswith("AU")
        for cell in cells
    )


@lru_cache(maxsize=4096)
def _column(heading: str) -> str | None:
    key = re.sub(r"[\W_]", "", heading.lower())
    named = (name for name, pattern in _COLUMNS.items() if re.fullmatch(pattern, key))
    return next(named, au_name(key) if key.startswith("au") else None)


def read_table(
    sheet: Sheet, beside: Path, videos: Videos, aus: Collection[str] | None, problems: list[str]
) -> list[Coding]:
    """The labels of `aus`, or of every AU. What is wrong is added to `problems`."""
    try:
        table = _Table(sheet, beside, videos)
    except Problem as problem:
        problems.append(f"{sheet.place(sheet.header[0])}: {problem}")
        return []
    # A dense table has millions of labels, so they are packed as they come.
    packed: defaultdict[tuple[Clip, str], array[float]] = defaultdict(lambda: array("d"))
    for number, cells in sheet.rows:
        try:
            for clip, au, position, value in table.labels(number, cells, aus):
                packed[clip, au].extend((number, position, value))
        except Problem as problem:
            problems.append(f"{sheet.place(number)}: {problem}")

    def coding(clip: Clip, au: str, values: "array[float]") -> Coding:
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
        headings = sheet.header[1]
        self._width = max(index for index, heading in enumerate(headings, 1) if heading)
        self._columns: dict[str, int] = {}
        for index, name in enumerate(map(_column, headings)):
            if name and (other := self._columns.setdefault(name, index)) != index:
                raise Problem(
                    f'"{headings[other]}" and "{headings[index]}" both name the {name} column. '
                    "Remove or rename one."
                )
        self._wide = [name for name in self._columns if name.startswith("AU")]
        self._when = next((n for n in ("frame", "time", "time_ms") if n in self._columns), "frame")
        self.unit = Unit.FRAMES if self._when == "frame" else Unit.SECONDS
        for name in ("subject", self._when, *(() if self._wide else ("au", "intensity"))):
            if name not in self._columns:
                raise Problem(
                    f"there is no {name} column. "
                    "The header needs video, subject, frame or time, AU and intensity."
                )
        if self._wide and "intensity" in self._columns:
            raise Problem(f"there is both an intensity and an {self._wide[0]} column. Remove one.")
        self._clips: dict[tuple[str, str], Clip | None] = {}

    def labels(
        self, number: int, cells: list[str], aus: Collection[str] | None
    ) -> Iterator[tuple[Clip, str, float, float]]:
        """The clip, AU, position and intensity of each label in a row."""
        if len(cells) > len(self._sheet.header[1]) and any(cells[self._width :]):
            raise Problem("it has more cells than the header. Put quotes around any with a comma.")
        cells += [""] * (self._width - len(cells))
        row = {name: cells[index] for name, index in self._columns.items()}
        if sum(map(bool, row.values())) < 2:
            return  # A remark, or a heading between two parts.
        if self._wide:
            values = {au: row[au] for au in self._wide if row[au].lower() not in _EMPTY}
        elif au := au_name(row["au"]):
            values = {au: row["intensity"]}
        else:
            raise Problem(f'"{row["au"]}" is not an AU. Write its number, such as 12 or AU12.')
        values = {au: cell for au, cell in values.items() if aus is None or au in aus}
        if not values:
            return
        position = self._position(row[self._when])
        levels = {au: self._intensity(cell) for au, cell in values.items()}
        if clip := self._clip(row["video"], row["subject"], number):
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
        if clock := _CLOCK.fullmatch(cell):
            hours, minutes, seconds = (float(part.replace(",", ".")) for part in clock.groups("0"))
            return 3600 * hours + 60 * minutes + seconds
        time = self._sheet.number(cell)
        if time is None or time < 0:
            raise Problem(f'"{cell}" is not a time. Write seconds from the start, or mm:ss.ss.')
        return time / 1000 if self._when == "time_ms" else time

    def _intensity(self, cell: str) -> float:
        if not cell:
            raise Problem("the intensity is empty. Write 0 to 5, or 9 for not coded.")
        if cell.lower() in _EMPTY:
            return NOT_CODED
        number = self._sheet.number(cell.replace(",", "."))
        return intensity(cell if number is None else number)
