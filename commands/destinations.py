"""Checks and makes the places that commands write to, so that no input is overwritten."""

import os
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path

from ..facs import OutputError
from ..facs.files import replacing, writing
from ..realtime.provenance import sidecar_of


def check_outputs(
    outputs: Iterable[Path],
    inputs: Iterable[Path],
    suffixes: Sequence[str] = (".csv",),
    option: str = "--out",
) -> None:
    identities = {_identity(path) for path in inputs}
    for output in outputs:
        if output.name and any(_identity(p) in identities for p in (output, sidecar_of(output))):
            raise OutputError(
                f"Writing {output} would overwrite an input. Choose another {option}."
            )
        if output.suffix.lower() not in suffixes:
            raise OutputError(
                f"{output} is not a name for {option}. "
                f"Give one that ends in {' or '.join(suffixes)}."
            )


def same_file(one: Path, other: Path) -> bool:
    return _identity(one) == _identity(other)


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OutputError(
            f"Cannot make the folder {folder}: {error.strerror}. Choose another --out."
        ) from error


def write_files(contents: dict[Path, bytes]) -> None:
    """All of the files, or none."""
    with writing(next(iter(contents))), ExitStack() as stack:
        for path, content in contents.items():
            stack.enter_context(replacing(path)).write_bytes(content)


def _identity(path: Path) -> object:
    """Equal for any two paths to one file, whatever links or letter case they use."""
    try:
        status = path.stat()
    except OSError:
        return os.path.realpath(path)
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)
