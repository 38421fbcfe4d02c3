"""Writes a file so that its path holds either the whole of it or what it held before."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .errors import OutputError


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
    partial = path.with_name(f".facsline-{os.urandom(6).hex()}")
    try:
        yield partial
        if path.exists():
            partial.chmod(path.stat().st_mode)
        partial.replace(path)
    finally:
        with suppress(OSError):
            partial.unlink()
