"""DISFA, DISFA+ and BP4D, as their publishers lay them out. Each codes every frame."""

import re
from array import array
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...facs import Problem, au_name
from ...facs.finder import plain_name
from .labels import Clip, Coding, Unit, intensity


@dataclass(frozen=True)
class Layout:
    """Patterns for the end of a path. Files of one clip agree in `subject` and `take`."""

    name: str
    labels: str
    media: str
    fps: float = 0.0
    """Of a set of pictures, which are numbered as the labels are. 0 for video."""
    first_frame: int = 0


DISFA = Layout(
    "DISFA",
    r"(?P<subject>sn\d+)(?P<take>)_au(?P<au>\d+)\.txt",
    r"(left|right)video(?P<subject>sn\d+)(?P<take>)_comp\.(avi|mp4|mkv|mov)",
    first_frame=1,
)
DISFA_PLUS = Layout(
    "DISFA+",
    r"(?P<subject>sn\d+)/(?P<take>[^/]+)/au(?P<au>\d+)\.txt",
    r"(?P<subject>sn\d+)/(?P<take>[^/]+)/\d+\.(jpg|png)",
    fps=20,
)
BP4D = Layout(
    "BP4D",
    r"(?P<subject>[fm]\d+)_(?P<take>t\d+)_au(?P<au>\d+)\.csv",
    r"(?P<subject>[fm]\d+)/(?P<take>t\d+)/\d+\.(jpg|png)",
    fps=25,
)
LAYOUTS = (DISFA, DISFA_PLUS, BP4D)

_ROW = re.compile(r"([0-9]{1,7})(?:\.[a-z]+)?[\s,]+(-?[0-9]+(?:\.[0-9]+)?)", re.IGNORECASE)
_Match = tuple[Path, re.Match[str]]


def read_published(
    layout: Layout, files: Sequence[Path], aus: Collection[str] | None, problems: list[str]
) -> list[Coding]:
    """The labels of `aus`, or of every AU. What is wrong is added to `problems`."""
    labels = _by_clip(layout.labels, files)
    media = _by_clip(layout.media, files) if labels else {}
    codings = []
    for (subject, take), label_files in labels.items():
        tables = [
            (au, path, _rows(path, layout.first_frame, problems))
            for path, match in label_files
            if (au := au_name(match["au"])) and (aus is None or au in aus)
        ]
        if not (tables := [table for table in tables if table[2]]):
            continue
        paths = [path for path, _ in media.get((subject, take), [])]
        if layout.fps:
            # BP4D codes a third of each clip, and the rest need not be read.
            first = min(min(rows[1::3]) for _, _, rows in tables)
            last = max(max(rows[1::3]) for _, _, rows in tables)
            paths = [path for path in paths if first <= int(path.stem) <= last]
        if not paths:
            problems.append(
                f"{tables[0][1]}, row 1: the {layout.name} video or pictures of "
                f"{f'{subject} {take}'.strip()} are missing. "
                "Put them in the same folder as the labels' folder."
            )
            continue
        if layout.fps:
            pictures = {int(path.stem): path for path in paths if path.parent == paths[0].parent}
            clip = Clip(paths[0].parent, subject, dict(sorted(pictures.items())), layout.fps)
        else:
            clip = Clip(min(paths, key=lambda path: path.name.lower()), subject)  # The left camera.
        codings += [_coding(clip, *table) for table in tables]
    return codings


def _by_clip(pattern: str, files: Sequence[Path]) -> dict[tuple[str, str], list[_Match]]:
    compiled = re.compile(f"/{pattern}$", re.IGNORECASE)
    clips = defaultdict(list)
    for path in files:
        if match := compiled.search(path.absolute().as_posix()):
            clips[plain_name(match["subject"]), plain_name(match["take"])].append((path, match))
    return clips


def _rows(path: Path, first_frame: int, problems: list[str]) -> array[float]:
    """The number, frame and intensity of each row in turn."""
    rows = array("d")
    for number, line in enumerate(path.read_text("utf-8-sig", "replace").splitlines(), 1):
        try:
            if (row := _ROW.fullmatch(line.strip())) and int(row[1]) >= first_frame:
                rows.extend((number, int(row[1]) - first_frame, intensity(float(row[2]))))
            elif line.strip():
                raise Problem(
                    f"it is not a frame from {first_frame} and an intensity. Copy the file again."
                )
        except Problem as problem:
            problems.append(f"{path}, row {number}: {problem}")
    return rows


def _coding(clip: Clip, au: str, path: Path, rows: array[float]) -> Coding:
    def place(index: int) -> str:
        return f"{path}, row {int(rows[3 * index])}"

    return Coding(clip, au, Unit.FRAMES, rows[1::3], rows[2::3], place, published=True)
