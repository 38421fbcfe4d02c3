"""Numbered pictures that are the frames of a video."""

import re
import threading
from collections.abc import Generator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Self

from ...facs import DamagedInputError, InputError
from ...facs.finder import files_under
from .source import Frame, Source
from .still import Still
from .suffixes import STILL_SUFFIXES

_NUMBERED = re.compile(r"(?P<before>.*?)(?P<number>[0-9]{1,18})(?P<after>[^0-9]*)", re.S)


class Pictures(Source):
    def __init__(self, folder: Path, by_frame: Mapping[int, Path], fps: float) -> None:
        self.name, self.path = str(folder), folder
        self.frames_from_header = len(by_frame)
        self._by_frame, self._fps = by_frame, fps

    @classmethod
    def in_folder(cls, folder: Path, fps: float) -> Self:
        """The lowest number is frame 0, and a number that is missing is a missing frame."""
        numbered: dict[int, Path] = {}
        patterns: dict[tuple[str, str], Path] = {}
        for path in files_under(folder):
            if path.parent != folder or path.suffix.lower() not in STILL_SUFFIXES:
                continue
            if not (parts := _NUMBERED.fullmatch(path.stem.lower())):
                raise InputError(f"{path} has no frame number. Move it out of the folder.")
            patterns.setdefault((parts["before"], parts["after"]), path)
            same_number = numbered.setdefault(int(parts["number"]), path)
            if len(patterns) > 1 or same_number != path:
                other = same_number if same_number != path else next(iter(patterns.values()))
                raise InputError(
                    f"{other} and {path.name} are not frames of one video. "
                    "Give each its own folder."
                )
        if not numbered:
            raise InputError(f"{folder} holds no picture. Check the folder.")
        first, last = min(numbered), max(numbered)
        if 2 * len(numbered) <= last - first + 1:
            raise InputError(
                f"{folder} has {len(numbered)} pictures numbered from {first} to {last}, so their "
                "times are unclear. Number them 1, 2, 3 and so on."
            )
        return cls(folder, {number - first: numbered[number] for number in sorted(numbered)}, fps)

    def frames(self, stop: threading.Event) -> Generator[Frame]:
        problems = []
        for index, path in self._by_frame.items():
            try:
                (frame,) = Still(path).frames(stop)
            except InputError as error:
                problems.append(str(error))
            else:
                yield replace(frame, index=index, time_s=index / self._fps)
        if problems:
            more = f" So are {len(problems) - 1} more pictures." if problems[1:] else ""
            raise DamagedInputError(f"{problems[0]} It is left out.{more}")
