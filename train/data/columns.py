"""What the headings and cells of a label table mean."""

import re
from functools import lru_cache

from ...facs import LabelError, au_name
from ...facs.sheet import Sheet, is_empty
from .labels import NOT_CODED, intensity

_HEADINGS = {
    "video": r"(video|clip|recording)(file|name|filename|path|id)?",
    "image": r"(image|img|photo|picture)(file|name|filename|path|id)?",
    "file": r"file(name|path)?|path",
    "url": r"(image)?url",
    "subject": r"(subject|participant|person)(id|name|code)?",
    "frame": r"frame(number|no|nr|index)?",
    "time": r"time(stamp)?(in)?(s|secs?|seconds)?|seconds",
    "time_ms": r"time(stamp)?(in)?(ms|milliseconds)",
    "au": r"(au|actionunit)(number|no|nr)?",
    "intensity": r"(au)?intensity(05|0to5)?",
}
"""In lower case, and without spaces or punctuation."""
WHEN = ("frame", "time", "time_ms")


@lru_cache(maxsize=4096)
def column_of(heading: str) -> str | None:
    """A key of the table above, or an AU's name."""
    key = re.sub(r"[\W_]", "", heading.lower())
    named = (name for name, pattern in _HEADINGS.items() if re.fullmatch(pattern, key))
    return next(named, au_name(key) if key.startswith("au") else None)


def kind_of(headings: list[str]) -> str | None:
    """What a header's table labels, "videos" or "photos". None for any other row."""
    names = set(filter(None, map(column_of, headings)))
    has_aus = any(name.startswith("AU") for name in names)
    timed = not names.isdisjoint(WHEN)
    stills = "image" in names and not (timed and "video" in names)
    if has_aus and (stills or (names & {"file", "url"} and not (timed or "video" in names))):
        return "photos"
    labelled = has_aus or names & {"subject", "intensity"}
    return "videos" if labelled and names & {"video", "file"} else None


class Columns:
    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        self.headings = sheet.header[1]
        self.index: dict[str, int] = {}
        for index, name in enumerate(map(column_of, self.headings)):
            if name and (other := self.index.setdefault(name, index)) != index:
                raise self.refusal(
                    f'"{self.headings[other]}" and "{self.headings[index]}" both name the {name} '
                    "column. Remove or rename one."
                )
        self.aus = [name for name in self.index if name.startswith("AU")]

    def refusal(self, problem: str) -> LabelError:
        return LabelError([f"{self._sheet.place(self._sheet.header[0])}: {problem}"])

    def first_of(self, *names: str) -> str:
        """The first that the table has, or else the first."""
        return next((name for name in names if name in self.index), names[0])

    def level(self, cell: str) -> float:
        if is_empty(cell):
            return NOT_CODED
        number = self._sheet.number(cell.replace(",", "."))
        return intensity(cell if number is None else number)
