"""The terminal's picture of a live run, which fits 80 by 24."""

import math
import time
from collections import defaultdict, deque

from rich.console import Group
from rich.text import Text

from ..facs import AU_NAMES, MAX_INTENSITY
from ..realtime import Face, FrameResult, Status
from ..realtime.live.run import LiveRun
from ..realtime.sources import State
from .terminal import printable

_NAME_COLUMNS, _FACE_COLUMNS = 26, 18
_OTHER_ROWS = 5
_STEP_S, _STEPS = 0.25, 120
"""The history has a column for the peak of each step."""
_NOTICE_S = 6
_EIGHTHS, _HEIGHTS = " ▏▎▍▌▋▊▉", "▁▂▃▄▅▆▇█"
_COLOURS = ("cyan", "yellow", "green", "magenta")

_Peaks = dict[int, list[float]]
"""Each face's highest levels in one step."""


class Board:
    def __init__(self, run: LiveRun, banner: str) -> None:
        self._run, self._banner = run, banner
        self._channels = deque(run.channels.values())
        self._history: defaultdict[str, deque[tuple[int, _Peaks]]] = defaultdict(
            lambda: deque(maxlen=_STEPS)
        )
        self._notice = ("", 0.0)
        run.outputs.append(self._remember)
        run.listeners.append(lambda text: setattr(self, "_notice", (text, time.monotonic())))

    def press(self, key: str) -> None:
        match key.lower():
            case "q":
                self._run.stop.set()
            case "n":
                self._run.take_neutral(self._channels[0])
            case "m":
                self._run.mark()
            case "\t":
                self._channels.rotate(-1)

    def render(self, width: int, height: int) -> Group:
        channel = self._channels[0]
        feed, result = channel.feed, channel.current
        title = Text.assemble(
            (f"{feed.state} ", "bold green" if feed.state is State.ONLINE else "bold red"),
            (printable(feed.name), "bold"),
            (f"  {self._run.analyzer.engine}", "dim"),
        )
        lines = [title, Text(channel.pace)]
        keys = "n neutral face  m mark  q quit"
        if (count := len(self._channels)) > 1:
            online = sum(each.feed.state is State.ONLINE for each in self._channels)
            keys += f"  Tab next source ({online} of {count} online)"
        for line in [*lines, *(body := self._faces(result, width, height) if result else [])]:
            line.truncate(width, overflow="ellipsis")
        text, since_s = self._notice
        notice = text if time.monotonic() - since_s < _NOTICE_S else feed.problem or self._banner
        message = Text(printable(notice), "yellow", no_wrap=bool(body), overflow="ellipsis")
        return Group(*lines, *body, message, Text(keys, "dim", no_wrap=True))

    def _faces(self, result: FrameResult, width: int, height: int) -> list[Text]:
        faces = result.faces[: max((width - _NAME_COLUMNS) // _FACE_COLUMNS, 1)]
        aus = self._run.analyzer.aus
        shown = aus[: max(height - _OTHER_ROWS, 1)]
        hidden = {"faces": len(result.faces) - len(faces), "AUs": len(aus) - len(shown)}
        corner = ", ".join(f"{count} more {what}" for what, count in hidden.items() if count)
        rows = [corner if faces else "no face", *(f"{au} {AU_NAMES.get(au, '')}" for au in shown)]
        lines = [Text(row.ljust(_NAME_COLUMNS)) for row in rows]
        steps = dict(self._history[result.source].copy())
        for face in faces:
            room = (width - _NAME_COLUMNS) // len(faces)
            cells = _column(face, steps, int(result.time_s / _STEP_S), room)
            for line, cell in zip(lines, cells, strict=False):
                line.append(cell.ljust(room)[:room], _COLOURS[face.face_id % len(_COLOURS)])
        return lines

    def _remember(self, result: FrameResult) -> None:
        steps, step = self._history[result.source], int(result.time_s / _STEP_S)
        if not steps or steps[-1][0] != step:
            steps.append((step, {}))
        peaks = steps[-1][1]
        for face in result.faces:
            if face.status is Status.OK:
                levels = face.aus.values()
                peaks[face.face_id] = [
                    *map(max, peaks.get(face.face_id, levels), levels, strict=True)
                ]


def _column(face: Face, steps: dict[int, _Peaks], now: int, room: int) -> list[str]:
    """A heading, and for each AU a bar, its level and its history."""
    state = ", from neutral" if face.calibrated else ""
    if face.status is not Status.OK:
        return [f"face {face.face_id} {face.status}", *[""] * len(face.aus)]
    bar = min((room - 6) * 2 // 5, 20)
    length = min(room - 6 - bar, _STEPS)
    past = [steps.get(step, {}).get(face.face_id) for step in range(now - length + 1, now + 1)]
    heading = f"face {face.face_id}{state}"
    if len(heading) + 10 < room:
        heading = f"{heading:{room - 11}}{f'last {length * _STEP_S:.0f} s':>10}"
    cells = [heading]
    for index, level in enumerate(face.aus.values()):
        full, part = divmod(round(level / MAX_INTENSITY * bar * 8), 8)
        history = "".join(_height(peaks[index]) if peaks else " " for peaks in past)
        cells.append(f"{level:.1f} {('█' * full + _EIGHTHS[part]).ljust(bar)[:bar]} {history}")
    return cells


def _height(level: float) -> str:
    return _HEIGHTS[math.floor(level / MAX_INTENSITY * (len(_HEIGHTS) - 1) + 0.5)]
