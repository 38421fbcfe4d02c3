"""A table of photos with a column for each AU: a user's own, EmotioNet's, or a cleaned one."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cache
from itertools import batched
from pathlib import Path
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from ...facs import InputError, Problem
from ...facs.finder import Finder, plain_name
from ...facs.sheet import Sheet
from ...realtime.provenance import sidecar_of
from .columns import Columns
from .labels import NO_SUBJECT, Clip, Coding, Unit

CLEANED_FORMAT = {"format": "facsline-cleaned-labels", "version": 1}

_WORDS = dict.fromkeys(["yes", "y", "true", "present"], 1.0) | dict.fromkeys(
    ["no", "n", "false", "absent"], 0.0
)
_ALBUM = 64


@dataclass(frozen=True)
class PhotoTable:
    headings: list[str]
    rows: list[list[str]]
    """The cells as they were written."""
    columns: dict[str, int]
    """Of each AU, of "image", and of "subject" if there is one."""
    photos: list[Path | None]
    """Each row's, or None if it is missing."""
    labels: dict[str, NDArray[np.float64]]
    """Each AU's for each row; NaN where it is not coded."""

    @property
    def coded_aus(self) -> list[str]:
        return [au for au, labels in self.labels.items() if not np.isnan(labels).all()]


def read_photo_table(
    sheet: Sheet, beside: Path, finder: Finder, problems: list[str]
) -> tuple[PhotoTable, list[int]]:
    """The table, and the number of each of its rows. What is wrong is added to `problems`."""
    columns = Columns(sheet)
    named_by = columns.index[columns.first_of("image", "file", "url")]
    level = cache(
        lambda cell: _WORDS[cell.lower()] if cell.lower() in _WORDS else columns.level(cell)
    )
    rows, numbers, photos, labels = [], [], [], []
    for number, written in sheet.rows:
        try:
            cells = sheet.fitted(written)
            levels = np.array([level(cells[columns.index[au]]) for au in columns.aus])
            photos.append(finder.find(_file_name(cells[named_by]), beside))
        except Problem as problem:
            problems.append(f"{sheet.place(number)}: {problem}")
        else:
            rows.append(cells)
            numbers.append(number)
            labels.append(levels)
    if not (any(photos) or problems):
        raise InputError(f"{sheet.name} names no photo that is in {finder.folder}. Check both.")
    by_au = dict(zip(columns.aus, np.reshape(labels, (-1, len(columns.aus))).T, strict=True))
    return PhotoTable(
        columns.headings, rows, columns.index | {"image": named_by}, photos, by_au
    ), numbers


def _file_name(cell: str) -> str:
    """EmotioNet's photos are named by the last part of their URLs, which are never opened."""
    if url := re.fullmatch(r"'?https?://[^?#]*/([^/?#']*).*", cell):
        return unquote(url[1])
    return cell


def in_albums(photos: Iterable[Path | None]) -> dict[Path, tuple[Clip, int]]:
    """Each photo's album and its frame there. An album's crops share a file in the cache."""
    paths = sorted(set(filter(None, photos)), key=str)
    places: dict[Path, tuple[Clip, int]] = {}
    for some in batched(paths, _ALBUM, strict=False):
        album = Clip(some[0], NO_SUBJECT, dict(enumerate(some)))
        places |= {path: (album, frame) for frame, path in album.pictures.items()}
    return places


def is_yes_no(labels: NDArray[np.float64]) -> bool:
    return bool(np.isin(labels[~np.isnan(labels)], (0, 1)).all())


def photos_folder(table: Path) -> Path | None:
    """Where `clean` found the photos of a table that it wrote, if they are still there."""
    try:
        record = json.loads(sidecar_of(table).read_bytes())
        folder, version = Path(record["images"]), int(record["version"])
    except OSError, ValueError, KeyError, TypeError:
        return None
    if version != CLEANED_FORMAT["version"]:
        raise InputError(f"{table} is from a later release. Upgrade facsline.")
    return folder if folder.is_dir() else None


def read_photos(
    sheet: Sheet, beside: Path, finder: Finder, aus: Collection[str] | None, problems: list[str]
) -> list[Coding]:
    """The labels of `aus`, or of every AU, by album and subject."""
    table, numbers = read_photo_table(sheet, beside, finder, problems)
    if 2 * table.photos.count(None) > len(table.photos):
        problems.append(
            f"{sheet.place(numbers[table.photos.index(None)])}: this photo and most others are not "
            f"in {finder.folder}. Copy them there."
        )
    places, column = in_albums(table.photos), table.columns.get("subject")
    groups = defaultdict(list)
    for row, (photo, cells) in enumerate(zip(table.photos, table.rows, strict=True)):
        if photo:
            album, frame = places[photo]
            subject = NO_SUBJECT if column is None else plain_name(cells[column])
            groups[Clip(album.path, subject, album.pictures)].append((row, frame))

    def coding(clip: Clip, au: str, yes_no: bool) -> Coding:
        rows, frames = zip(*groups[clip], strict=True)
        levels = table.labels[au][list(rows)].tolist()
        return Coding(
            clip,
            au,
            Unit.FRAMES,
            frames,
            levels,
            lambda i: sheet.place(numbers[rows[i]]),
            yes_no=yes_no,
        )

    kinds = {au: is_yes_no(table.labels[au]) for au in table.coded_aus if aus is None or au in aus}
    return [coding(clip, au, yes_no) for au, yes_no in kinds.items() for clip in groups]
