"""Writes a file so that its path holds either the whole of it or what it held before."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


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
