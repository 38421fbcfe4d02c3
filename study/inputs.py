"""Finds the inputs that arguments name, and gives each a name of its own for its results."""

import os
from collections import defaultdict
from pathlib import Path

from ..facs import InputError
from ..facs.finder import files_under
from ..realtime.sources import STILL_SUFFIXES, VIDEO_SUFFIXES, is_url


def name_inputs(arguments: list[str], sequences: bool = False) -> dict[Path, Path]:
    """Each input once, with a relative path that no other has, even on a disk that ignores case.

    With `sequences`, a folder that holds pictures is one input.
    """
    found: dict[str, tuple[Path, Path]] = {}
    for argument in arguments:
        if is_url(argument):
            raise InputError("process reads files. For a URL, run: facsline live --source URL")
        given = Path(argument)
        for path in _media_in(given, sequences) if os.path.isdir(given) else [given]:
            name = Path(os.path.abspath(path)).name if path == given else path.relative_to(given)
            found.setdefault(os.path.abspath(path), (path, Path(name)))
    return tell_apart(
        {
            path: name if os.path.isdir(path) else name.with_name(name.stem)
            for path, name in found.values()
        }
    )


def _media_in(folder: Path, sequences: bool) -> list[Path]:
    paths = [
        path.parent if sequences and path.suffix.lower() in STILL_SUFFIXES else path
        for path in files_under(folder)
        if path.suffix.lower() in VIDEO_SUFFIXES | STILL_SUFFIXES
    ]
    if not paths:
        raise InputError(f"{folder} holds no video or picture. Check the folder.")
    return sorted(set(paths))


def tell_apart(names: dict[Path, Path]) -> dict[Path, Path]:
    """Lengthen the names that clash: with their folders, then their suffixes, then a number."""
    names = dict(names)
    for clash in _clashes(names):
        folders = [Path(os.path.abspath(path)).parent.parts[1:] for path in clash]
        shared = len(Path(os.path.commonpath([Path(*folder) for folder in folders])).parts)
        for path, folder in zip(clash, folders, strict=True):
            names[path] = Path(*folder[shared:], path.stem) if folder[shared:] else names[path]
    for clash in _clashes(names):
        names |= {path: names[path].with_name(path.name) for path in clash}
    while clashes := _clashes(names):
        for number, path in enumerate(clashes[0], 1):
            names[path] = names[path].with_name(f"{names[path].name}.{number}")
    return names


def _clashes(names: dict[Path, Path]) -> list[list[Path]]:
    # Many disks ignore letter case.
    groups = defaultdict(list)
    for path, name in names.items():
        groups[str(name).casefold()].append(path)
    return [group for group in groups.values() if len(group) > 1]
