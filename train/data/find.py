"""Finds the labels in a folder, whichever formats they are in."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path

from ...facs import InputError, LabelError
from .elan import read_elan
from .labels import Coding
from .published import LAYOUTS, Layout, read_published
from .sheet import TABLE_SUFFIXES, Sheet, read_sheets
from .table import is_header, read_table
from .videos import Videos

SAMPLE = Path(__file__).parents[1] / "sample"

_MAX_FILES = 2_000_000


def read_labels(
    data: Path, aus: Collection[str] | None = None, layout: Layout | None = None
) -> list[Coding]:
    """The labels of `aus`, or of every AU, in a folder, a table or an ELAN file.

    With `layout`, all but that published set is passed over.

    Raises:
        InputError: There are none for some AU.
        LabelError: Some cannot be used.
    """
    problems: list[str] = []
    try:
        data.stat()
        codings = list(_read(data, aus, layout, problems))
    except OSError as error:
        raise InputError(
            f"Cannot read {error.filename}: {error.strerror}. Check the path."
        ) from error
    if problems:
        raise LabelError(list(dict.fromkeys(problems)))
    missing = sorted(set(aus or ()) - {coding.au for coding in codings})
    if codings and not missing:
        return codings
    if aus and (present := sorted({coding.au for coding in read_labels(data, None, layout)})):
        raise InputError(
            f"{data} has no labels for {', '.join(missing)}. Choose from {', '.join(present)}."
        )
    if layout:
        raise InputError(f"{data} holds no {layout.name} labels. Give the data set's top folder.")
    raise InputError(
        f"{data} holds no labels. Give videos with a table of video, subject, frame, AU and "
        f"intensity, as in {SAMPLE}; or ELAN files; or DISFA, DISFA+ or BP4D."
    )


def _read(
    data: Path, aus: Collection[str] | None, layout: Layout | None, problems: list[str]
) -> Iterator[Coding]:
    folder = data if data.is_dir() else data.parent
    files = _files_under(folder)
    named = files if data.is_dir() else [data]
    for each in [layout] if layout else LAYOUTS:
        yield from read_published(each, named, aus, problems)
    if layout:
        return
    videos = Videos(folder, files)
    for path in named:
        if path.suffix.lower() == ".eaf":
            yield from read_elan(path, videos, aus, problems)
    for sheet in _table([path for path in named if path.parent == folder], data):
        yield from read_table(sheet, folder, videos, aus, problems)


def _table(paths: list[Path], data: Path) -> list[Sheet]:
    paths = [
        path for path in paths if path.suffix.lower() in TABLE_SUFFIXES and path.stat().st_size
    ]
    preferred = [path for path in paths if path.stem.lower() == "labels"]
    tables = {
        path: sheets for path in preferred or paths if (sheets := read_sheets(path, is_header))
    }
    if len(tables) > 1:
        names = " and ".join(path.name for path in tables)
        raise InputError(f"{data} holds several label tables: {names}. Give --data one of them.")
    return next(iter(tables.values()), [])


def _files_under(folder: Path) -> list[Path]:
    """Without hidden files, and the lock files that an open spreadsheet leaves."""
    files: list[Path] = []
    seen = set()
    for root, folders, names in os.walk(folder, followlinks=True):
        if (real := os.path.realpath(root)) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        files += [Path(root, name) for name in sorted(names) if not name.startswith((".", "~$"))]
        if len(files) > _MAX_FILES:
            raise InputError(f"{folder} holds over 2 million files. Give the data's own folder.")
    return files
