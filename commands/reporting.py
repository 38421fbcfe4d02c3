"""Reads the curves that `report` was given, and writes all that it was asked for."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from ..facs import InputError, OutputError
from ..facs.finder import files_under
from ..realtime.provenance import sidecar_of
from ..realtime.tally import counted
from ..reports.curves import Curves
from ..reports.curves_file import NotCurvesError, read_curves
from ..reports.label_files import Proposal, elan_file, keyframe_table
from ..reports.page import Page
from ..reports.proposals import propose
from ..reports.tables import Findings, events_csv, findings_of, summary_csv
from ..reports.thresholds import Thresholds
from ..study.inputs import tell_apart
from .destinations import check_outputs, make_folder, write_files
from .progress import progress_bar
from .startup import require_extra
from .terminal import complain, say

_SUFFIXES = (".csv", ".parquet", ".xlsx")


class Report:
    def __init__(
        self,
        inputs: list[Path],
        out: Path,
        aus: list[str] | None,
        thresholds: Thresholds,
        keyframes: Path | None,
        elan: Path | None,
    ) -> None:
        self._inputs, self._out, self._aus, self._thresholds = inputs, out, aus, thresholds
        self._keyframes, self._elan = keyframes, elan
        self._kind = out.suffix.lower()
        self._problems: list[str] = []
        self._proposals: list[Proposal] = []
        self._read: list[Path] = []
        self._repeats: list[str] = []
        self._seen: dict[tuple[str, float, float], Path] = {}

    def make(self) -> bool:
        """Whether every input could be read."""
        out, thresholds = self._out, self._thresholds
        check_outputs([out], self._inputs, (".html", ".png", ".csv"))
        study, page, last = [], Page(thresholds), None
        for curves, aus in self._curves():
            study.append(findings_of(curves, aus, thresholds))
            last = (curves, aus)
            if self._kind == ".html":
                page.add(curves, aus, study[-1])
            if self._keyframes or self._elan:
                self._propose(curves, aus)
        if last is None:
            if not self._problems:
                raise InputError("No curves were found. Give the folder that process wrote to.")
            return False
        if self._kind == ".png" and len(study) > 1:
            raise OutputError("A PNG shows one video. For several, give --out an .html or a .csv.")
        cautions = _cautions(study) + self._repeats
        summary = out if self._kind == ".csv" else out.with_name(f"{out.stem}-summary.csv")
        files = {
            summary: summary_csv(study, thresholds),
            out.with_name(f"{out.stem}-events.csv"): events_csv(study, thresholds),
        }
        if self._kind == ".html":
            title = study[0].name if len(study) == 1 else counted(len(study), "recording")
            files = {out: page.render(f"Action units: {title}", self._problems + cautions)} | files
        check_outputs(files, self._read, (".html", ".csv"))
        _refuse_to_replace_curves(files)
        write_files(files | (labels := self._labels()))
        if self._kind == ".png":
            from ..reports.plot import plot_curves

            plot_curves(*last, thresholds, out)
        for caution in cautions:
            say(caution, sys.stderr)
        events = counted(sum(len(video.events) for video in study), "event")
        say(f"{counted(len(study), 'recording')}, {events}. {thresholds}")
        say(f"Wrote {', '.join(map(str, dict.fromkeys([out, *files])))}.")
        if labels:
            places = " and ".join(str(path) for path in (self._keyframes, self._elan) if path)
            say(f"The labels in {places} are the model's proposals. Correct them before you train.")
        return not self._problems

    def _curves(self) -> Iterator[tuple[Curves, list[str]]]:
        names: dict[Path, Path] = {}
        for given in self._inputs:
            if os.path.isdir(given):
                tables = [path for path in files_under(given) if path.suffix.lower() in _SUFFIXES]
                names |= {path: path.relative_to(given).with_suffix("") for path in tables}
            else:
                names[given] = Path(given.stem)
        with progress_bar("Files") as show:
            for number, (path, name) in enumerate(tell_apart(names).items()):
                show(number, len(names))
                if path.suffix.lower() == ".parquet":
                    require_extra("parquet")
                try:
                    for curves in read_curves(path, name.as_posix()):
                        self._note(path, curves)
                        if missing := sorted(set(self._aus or ()) - set(curves.aus)):
                            raise InputError(f"{path} has no {', '.join(missing)}. Check --au.")
                        yield curves, self._aus or list(curves.aus)
                except InputError as error:
                    # A study's folder also holds its manifest, and earlier summaries.
                    other = isinstance(error, NotCurvesError) and not sidecar_of(path).exists()
                    if path in self._inputs or not other:
                        self._complain(str(error))

    def _note(self, path: Path, curves: Curves) -> None:
        """A video that was renamed or written in two formats would count twice."""
        self._read.append(path)
        if "settings" in curves.made_by:
            span = (str(curves.made_by.get("source")), curves.time_s[0], curves.time_s[-1])
            if (first := self._seen.setdefault(span, path)) != path:
                self._repeats.append(f"{first} and {path} are of the same video.")

    def _propose(self, curves: Curves, aus: list[str]) -> None:
        video = curves.made_by.get("source")
        if "sources" in curves.made_by or not (isinstance(video, str) and os.path.isfile(video)):
            self._complain(
                f"{curves.name} gets no labels, since its JSON file names no video that is here. "
                "Process the video again where it now lies."
            )
        elif holds := propose(curves, aus, self._thresholds):
            subject = curves.labels.get("participant") or curves.name
            self._proposals.append(Proposal(curves.name, Path(video), subject, holds))

    def _labels(self) -> dict[Path, bytes]:
        files = {}
        if self._keyframes and self._proposals:
            check_outputs([self._keyframes], [self._out], option="--keyframes")
            files[self._keyframes] = keyframe_table(self._proposals, self._keyframes.parent)
        for proposal in self._proposals if self._elan else []:
            path = Path(self._elan or "", f"{proposal.name}.eaf")
            files[path] = elan_file(proposal, path.parent)
        for path in files:
            if os.path.lexists(path):
                raise OutputError(
                    f"{path} exists, and may hold someone's corrections. Move it, or name another."
                )
        for path in files:
            make_folder(path.parent)
        return files

    def _complain(self, problem: str) -> None:
        self._problems.append(problem)
        complain(problem)


def _refuse_to_replace_curves(files: dict[Path, bytes]) -> None:
    for path in files:
        if os.path.exists(sidecar_of(path)):
            raise OutputError(f"{path} holds curves. Choose another --out.")


def _cautions(study: list[Findings]) -> list[str]:
    cautions = []
    if partial := [video.name for video in study if video.made_by["complete"] == 0]:
        cautions.append(f"These curves cover only part of their video: {', '.join(partial)}.")
    for setting in ("model", "engine", "smoothing", "baseline"):
        if len({video.made_by[setting] for video in study} - {""}) > 1:
            cautions.append(f"The curves differ in their {setting}, so they are not comparable.")
    return cautions
