"""A study's manifest: a row for each file, with its participant, condition and neutral face."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from ..facs import InputError, LabelError, Problem
from ..facs.finder import Finder
from ..facs.sheet import Sheet, is_empty, read_sheets
from ..realtime.sources import STILL_SUFFIXES, VIDEO_SUFFIXES, Times

_HEADINGS = {
    "file": r"(file|video|clip|recording)(file|name|filename|path)?|path",
    "participant": r"(participant|subject|person)(id|name|code)?",
    "condition": r"condition",
    "profile": r"profile(file|path)?",
    **{
        f"{kind}_{end}".lstrip("_"): rf"{kind}{end}(time)?(s|secs?|seconds)?"
        for kind in ("", "neutral")
        for end in ("start", "end")
    },
}
"""In lower case, and without spaces or punctuation."""
_SETTINGS = _HEADINGS.keys() - {"participant", "condition"}


@dataclass(frozen=True)
class Entry:
    labels: dict[str, str] = field(default_factory=dict)
    """The participant, the condition and any other columns, which go to the summary."""
    profile: Path | None = None
    neutral: Times | None = None
    span: Times | None = None


def read_manifest(path: Path, inputs: Iterable[Path] = ()) -> dict[Path, Entry]:
    """By file. A name is a path from the manifest's folder, or else that of one of `inputs`.

    A file that is in neither place keeps its row, so that it is named among the failures.
    """
    sheets = read_sheets(
        path,
        lambda cells: (
            sum(_column(c) in _HEADINGS for c in cells) > 1 and "file" in map(_column, cells)
        ),
    )
    if len(sheets) != 1:
        raise InputError(
            f"{path} holds {len(sheets) or 'no'} manifests. "
            "Give one table, with the columns file, participant and condition."
        )
    (sheet,) = sheets
    number, headings = sheet.header
    columns = [*map(_column, headings)]
    if twice := [name for name in columns if name and columns.count(name) > 1]:
        raise LabelError([f"{sheet.place(number)}: two columns are {twice[0]}. Remove one."])
    absolute = [Path(os.path.abspath(each)) for each in inputs]
    finder = Finder(None, absolute, VIDEO_SUFFIXES | STILL_SUFFIXES | {""})
    entries: dict[Path, Entry] = {}
    problems = []
    for number, cells in sheet.rows:
        try:
            row = dict(zip(columns, sheet.fitted(cells), strict=True))
            if not row["file"]:
                raise Problem("the file is empty. Fill it in, or remove the row.")
            file = finder.find(row["file"], path.parent) or path.parent / row["file"]
            if (file := Path(os.path.abspath(file))) in entries:
                raise Problem(f"{row['file']} is in an earlier row too. Give a file one row.")
            entries[file] = _entry(row, sheet, path.parent)
        except Problem as problem:
            problems.append(f"{sheet.place(number)}: {problem}")
    if problems or not entries:
        raise LabelError(problems or [f"{path} lists no file. Add a row for each."])
    return entries


def _column(heading: str) -> str:
    key = re.sub(r"[\W_]", "", heading.lower())
    return next((name for name, form in _HEADINGS.items() if re.fullmatch(form, key)), heading)


def _entry(row: dict[str, str], sheet: Sheet, folder: Path) -> Entry:
    given = {name: cell for name, cell in row.items() if not is_empty(cell)}

    def times(prefix: str) -> Times | None:
        start, end = (given.get(f"{prefix}{end}") for end in ("start", "end"))
        if not (start or end):
            return None
        start_s, end_s = sheet.seconds(start or "0"), sheet.seconds(end) if end else None
        if end_s is not None and end_s <= start_s:
            raise Problem(f"{prefix}end is not after {prefix}start. Correct it.")
        return Times(start_s, end_s)

    profile = folder / name.replace("\\", "/") if (name := given.get("profile")) else None
    neutral = times("neutral_")
    if profile and neutral:
        raise Problem("it has both a profile and a neutral span. Keep one.")
    labels = {name: cell for name, cell in row.items() if name and name not in _SETTINGS}
    return Entry(labels, profile, neutral, times(""))
