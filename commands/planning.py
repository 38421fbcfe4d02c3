"""Turns the arguments of `process` into a job for each input."""

import os
from dataclasses import replace
from pathlib import Path

from ..facs import InputError, OutputError
from ..study.inputs import name_inputs
from ..study.job import Job
from ..study.manifest import Entry, read_manifest
from .destinations import check_outputs
from .terminal import say


def names_folder(out: str) -> bool:
    return out.endswith(("/", os.sep)) or os.path.isdir(out) or not Path(out).suffix


def plan(
    arguments: list[str], manifest: Path | None, out: str, overlay: str | None, template: Job
) -> list[Job]:
    """`template` has the settings that the manifest does not give."""
    names = name_inputs(arguments, bool(template.fps))
    entries = read_manifest(manifest, names) if manifest else {}
    if overlay and names_folder(overlay):
        # Those of an earlier run are not recordings.
        made = Path(os.path.abspath(overlay))
        if any(made.is_relative_to(os.path.abspath(argument)) for argument in arguments):
            raise OutputError(f"{overlay} is among the inputs. Give --overlay a folder elsewhere.")
    if not arguments:
        names = name_inputs([*map(str, entries)], bool(template.fps))
    elif manifest:
        _compare(manifest, entries, names)
    suffix = ".parquet" if template.format == "parquet" else ".csv"
    outputs = _place(names, out, suffix, "--out")
    overlays = _place(names, overlay, ".mp4", "--overlay") if overlay else {}
    jobs = []
    for path in names:
        entry = entries.get(Path(os.path.abspath(path)), Entry())
        jobs.append(
            replace(
                template,
                path=path,
                output=outputs[path],
                overlay=overlays.get(path),
                span=entry.span or template.span,
                neutral=entry.neutral,
                profile=entry.profile or (None if entry.neutral else template.profile),
                labels=entry.labels,
            )
        )
    inputs = [*names, *filter(None, [manifest, *{job.profile for job in jobs}])]
    check_outputs(outputs.values(), inputs, [suffix])
    check_outputs(overlays.values(), inputs, [".mp4"], "--overlay")
    return jobs


def _place(names: dict[Path, Path], out: str, suffix: str, option: str) -> dict[Path, Path]:
    if names_folder(out):
        return {path: Path(out, f"{name}{suffix}") for path, name in names.items()}
    if len(names) > 1:
        raise OutputError(f"{len(names)} inputs need a file each. Give a folder: {option} NAME/")
    return dict.fromkeys(names, Path(out))


def _compare(manifest: Path, entries: dict[Path, Entry], names: dict[Path, Path]) -> None:
    """A file that lacks its row would get no neutral face, and no participant in the summary."""
    given = {Path(os.path.abspath(path)): path for path in names}
    if unlisted := [path for absolute, path in given.items() if absolute not in entries]:
        more = f", nor for {len(unlisted) - 1} more" if unlisted[1:] else ""
        raise InputError(
            f"{manifest} has no row for {unlisted[0]}{more}. Add the rows, or give --manifest "
            "alone to process only its files."
        )
    if absent := [path.name for path in entries if path not in given]:
        say(f"In {manifest}, but not among the inputs: {', '.join(absent)}")
