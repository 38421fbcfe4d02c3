"""Checks a file before reading it, and writes one either whole or not at all."""

import hashlib
import os
import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .errors import InputError, OutputError


def check_readable(path: Path) -> None:
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Give a file in it.")
        # A pipe can be opened only once, and has no size.
        if path.is_fifo():
            return
        with path.open("rb") as file:
            if not file.read(1):
                raise InputError(f"{path} is empty. Copy it again from its source.")
    except FileNotFoundError as error:
        raise InputError(f"{path} does not exist. Check the path.") from error
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turns a failure of the disk into an error that names `path`."""
    try:
        yield
    except OSError as error:
        raise OutputError(
            f"Cannot write {path}: {os.strerror(error.errno) if error.errno else error}. "
            "Choose a folder that exists, is writable and has room."
        ) from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A new file that takes the place of `path` if the block succeeds."""
    path = Path(os.path.realpath(path))
    partial = _partial_of(path)
    try:
        yield partial
        if path.exists():
            partial.chmod(path.stat().st_mode)
        partial.replace(path)
    finally:
        with suppress(OSError):
            partial.unlink()


@contextmanager
def scratch_folder(path: Path) -> Iterator[Path]:
    """A hidden folder for the making of `path`, on the same disk."""
    folder = _partial_of(Path(os.path.realpath(path)))
    folder.mkdir()
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def remove_partials(paths: Iterable[Path]) -> None:
    """What a killed run left of these files. Another run's work in the same folder stays."""
    prefixes = defaultdict(set)
    for path in paths:
        prefixes[path.parent].add(_prefix(path))
    for folder, own in prefixes.items():
        with suppress(OSError):
            for left in folder.glob(".facsline-*"):
                if left.name.rpartition("-")[0] in own:
                    shutil.rmtree(left) if left.is_dir() else left.unlink()


def _partial_of(path: Path) -> Path:
    return path.with_name(f"{_prefix(path)}-{os.urandom(6).hex()}")


def _prefix(path: Path) -> str:
    return f".facsline-{hashlib.sha256(os.fsencode(path.name)).hexdigest()[:12]}"
