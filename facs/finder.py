"""Finds the video or photo that a table names."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path, PureWindowsPath

from .errors import InputError, Problem

_MAX_FILES = 2_000_000


class Finder:
    def __init__(
        self, folder: Path | None, files: Iterable[Path], suffixes: Collection[str]
    ) -> None:
        """Without a `folder` that holds them all, `files` are absolute."""
        self.folder = folder
        self._by_name: defaultdict[str, list[Path]] = defaultdict(list)
        for path in files:
            if path.suffix.lower() in suffixes:
                for name in (path.name, path.stem):
                    self._by_name[plain_name(name)].append(path)

    def find(self, name: str, beside: Path) -> Path | None:
        """The file at that path from `beside`, or else the one in the folder that fits it."""
        # A Windows path takes either slash.
        written = PureWindowsPath(name)
        if name and os.path.isfile(exact := beside / written.as_posix()):
            return exact
        found = [
            path for path in self._by_name[plain_name(written.name)] if self._fits(written, path)
        ]
        if len(found) > 1:
            raise Problem(f'"{name}" could be {found[0]} or {found[1]}. Write its whole path.')
        return found[0] if found else None

    def _fits(self, written: PureWindowsPath, path: Path) -> bool:
        """A path from another computer has more folders than ours, and a bare name fewer."""
        theirs, ours = (
            written.parent.parts,
            path.relative_to(self.folder or path.anchor).parent.parts,
        )
        pairs = zip(reversed(theirs), reversed(ours), strict=False)
        return all(plain_name(their) == plain_name(our) for their, our in pairs)


def files_under(folder: Path) -> list[Path]:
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


def plain_name(name: str) -> str:
    """The same for all the ways in which typing, a disk or a spreadsheet changes a name."""
    name = " ".join(unicodedata.normalize("NFKC", name).split()).upper()
    return (name.lstrip("0") or "0") if name.isdecimal() else name
