"""Decides which CSV each input goes to, so that no input and no other result is overwritten."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path

from ..facs import InputError, OutputError
from ..facs.files import replacing, writing
from ..realtime.provenance import read_sidecar, sidecar_of
from ..realtime.sources import STILL_SUFFIXES, VIDEO_SUFFIXES, is_url


def names_folder(out: str) -> bool:
    return out.endswith(("/", os.sep)) or os.path.isdir(out) or not Path(out).suffix


def pair_up(arguments: list[str], out: str) -> dict[Path, Path]:
    """Each input file that `arguments` name, with its CSV."""
    names = _find_inputs(arguments)
    if names_folder(out):
        pairs = {path: Path(out, f"{name}.csv") for path, name in _tell_apart(names).items()}
    elif len(names) == 1:
        pairs = dict.fromkeys(names, Path(out))
    else:
        raise OutputError(f"{len(names)} inputs need a CSV each. Give a folder: --out results/")
    check_outputs(pairs.values(), pairs)
    return pairs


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


def prepare_in_folder(output: Path, source: Path) -> None:
    """Make the folder of a CSV that the user did not name, and check that the name is free."""
    earlier = str(read_sidecar(output).get("source", ""))
    another = earlier and os.path.exists(earlier) and _identity(Path(earlier)) != _identity(source)
    if another and output.exists():
        raise OutputError(f"{output} holds the results of {earlier}. Choose another --out.")
    make_folder(output.parent)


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


def _find_inputs(arguments: list[str]) -> dict[Path, Path]:
    """Each input once, with the name that it would like for its CSV."""
    found: dict[str, tuple[Path, Path]] = {}
    for argument in arguments:
        if is_url(argument):
            raise InputError("process reads files. For a URL, run: facsline live --source URL")
        given = Path(argument)
        root, paths = (given, _media_in(given)) if os.path.isdir(given) else (given.parent, [given])
        for path in paths:
            found.setdefault(os.path.abspath(path), (path, path.relative_to(root)))
    return {path: name.with_name(name.stem) for path, name in found.values()}


def _media_in(folder: Path) -> list[Path]:
    paths = [
        path
        for path in sorted(folder.rglob("*"))
        if path.suffix.lower() in VIDEO_SUFFIXES | STILL_SUFFIXES
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and not path.is_dir()
    ]
    if not paths:
        raise InputError(f"{folder} holds no video or picture. Check the folder.")
    return paths


def _tell_apart(names: dict[Path, Path]) -> dict[Path, Path]:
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
