"""Finds the labels in folders and files, whichever formats they are in."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ...facs import InputError, LabelError
from ...facs.finder import Finder, files_under
from ...facs.sheet import TABLE_SUFFIXES, Sheet, read_sheets
from ...realtime.sources import STILL_SUFFIXES, VIDEO_SUFFIXES
from .columns import kind_of
from .elan import read_elan
from .labels import Clip, Coding
from .photos import PhotoTable, photos_folder, read_photo_table, read_photos
from .published import LAYOUTS, Layout, read_published
from .table import read_table
from .videos import Videos

SAMPLE = Path(__file__).parents[1] / "sample"


def read_labels(
    data: Path | Sequence[Path], aus: Collection[str] | None = None, layout: Layout | None = None
) -> list[Coding]:
    """The labels of `aus`, or of every AU, in folders, tables and ELAN files.

    With `layout`, all but that published set is passed over.

    Raises:
        InputError: There are none in some path, or for some AU.
        LabelError: Some cannot be used.
    """
    paths = [data] if isinstance(data, Path) else data
    named: dict[Path, tuple[Clip, str]] = {}
    with _gathering() as problems:
        found = {path: list(_read(path, aus, layout, named, problems)) for path in paths}
    codings = [coding for each in found.values() for coding in each]
    empty = [path for path, each in found.items() if not each]
    missing = sorted(set(aus or ()) - {coding.au for coding in codings})
    if not (empty or missing):
        return codings
    path = (empty or paths)[0]
    if aus:
        present = sorted({coding.au for coding in read_labels(path, None, layout)})
        raise InputError(
            f"{path} has no labels for {', '.join(missing or aus)}. "
            f"Choose from {', '.join(present)}."
        )
    if layout:
        raise InputError(f"{path} holds no {layout.name} labels. Give the data set's top folder.")
    raise InputError(
        f"{path} holds no labels. Give videos with a table of video, subject, frame, AU and "
        f"intensity, as in {SAMPLE}; or ELAN files; or DISFA, DISFA+ or BP4D; or a table of photos."
    )


def read_photo_labels(table: Path, images: Path) -> PhotoTable:
    """A table of the photos in the folder `images`, with all its cells. Raises as `read_labels`."""
    with _gathering() as problems:
        sheets = [s for s in read_sheets(table, kind_of) if kind_of(s.header[1]) == "photos"]
        if len(sheets) != 1:
            raise InputError(
                f"{table} holds {len(sheets) or 'no'} tables of photos. "
                "Give one, with an image column and AU columns such as AU12."
            )
        finder = Finder(images, files_under(images), STILL_SUFFIXES)
        photos, _ = read_photo_table(sheets[0], images, finder, problems)
    return photos


@contextmanager
def _gathering() -> Iterator[list[str]]:
    """Raises the problems together, so that a user can put them all right at once."""
    problems: list[str] = []
    try:
        yield problems
    except OSError as error:
        raise InputError(
            f"Cannot read {error.filename}: {error.strerror}. Check the path."
        ) from error
    if problems:
        raise LabelError(list(dict.fromkeys(problems)))


def _read(
    data: Path,
    aus: Collection[str] | None,
    layout: Layout | None,
    named: dict[Path, tuple[Clip, str]],
    problems: list[str],
) -> Iterator[Coding]:
    data.stat()
    folder = data if data.is_dir() else data.parent
    files = files_under(folder)
    given = files if data.is_dir() else [data]
    for each in [layout] if layout else LAYOUTS:
        yield from read_published(each, given, aus, problems)
    if layout:
        return
    videos = Videos(Finder(folder, files, VIDEO_SUFFIXES), named)
    for path in given:
        if path.suffix.lower() == ".eaf":
            yield from read_elan(path, videos, aus, problems)
    for path, sheet in _table([path for path in given if path.parent == folder], data):
        if kind_of(sheet.header[1]) == "videos":
            yield from read_table(sheet, folder, videos, aus, problems)
        else:
            images = photos_folder(path) or folder
            finder = Finder(
                images, files if images == folder else files_under(images), STILL_SUFFIXES
            )
            yield from read_photos(sheet, images, finder, aus, problems)


def _table(paths: list[Path], data: Path) -> list[tuple[Path, Sheet]]:
    """The sheets of the one label table among `paths`."""
    paths = [p for p in paths if p.suffix.lower() in TABLE_SUFFIXES and p.stat().st_size]
    preferred = [path for path in paths if path.stem.lower() == "labels"]
    sheets = [(path, sheet) for path in preferred or paths for sheet in read_sheets(path, kind_of)]
    if len(names := dict.fromkeys(path.name for path, _ in sheets)) > 1:
        raise InputError(
            f"{data} holds several label tables: {' and '.join(names)}. Give --data one of them."
        )
    return sheets
