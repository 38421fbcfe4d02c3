"""Shows live readings: bars in a terminal, and plain lines anywhere else."""

import sys
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from rich.bar import Bar
from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.table import Table
from rich.text import Text

from ..facs import AU_NAMES, MAX_INTENSITY
from ..realtime import Face, FrameResult, Status
from ..realtime.tally import Tally
from .terminal import printable, say

_REDRAWS_A_SECOND = 12
_LINE_EVERY_S = 0.5
_PACE_FRAMES = 30
_NAME_COLUMNS, _FACE_COLUMNS = 27, 17


class _Readings:
    """The latest result, and the pace at which results come."""

    def __init__(self, name: str, aus: Sequence[str], tally: Tally) -> None:
        self._name, self._aus, self._tally = name, aus, tally
        self._latest: FrameResult | None = None
        self._arrivals: deque[float] = deque(maxlen=_PACE_FRAMES)
        self._latency_s = 0.0

    def add(self, result: FrameResult) -> None:
        self._arrivals.append(time.monotonic())
        self._latency_s = max(time.time() - result.unix_time_s, 0)
        self._latest = result

    def lines(self, result: FrameResult) -> list[str]:
        faces = [f"face {face.face_id} {self._in_words(face)}" for face in result.faces]
        return [f"{self._pace(result)}  {face}" for face in faces or [Status.NO_FACE]]

    def bars(self, width: int) -> RenderableType:
        result = self._latest
        if result is None:
            return Text("")
        faces = result.faces[: max((width - _NAME_COLUMNS) // _FACE_COLUMNS, 1)]
        table = Table(box=None, pad_edge=False, padding=(0, 1, 0, 0), width=min(width, 120))
        table.add_column("" if faces else "no face", no_wrap=True, width=_NAME_COLUMNS - 1)
        for face in faces:
            state = "" if face.status is Status.OK else f" {face.status}"
            table.add_column(f"face {face.face_id}{state}", ratio=1, no_wrap=True)
            table.add_column(width=3)
        for au in self._aus:
            cells: list[RenderableType] = [f"{au} {AU_NAMES.get(au, '')}"]
            for face in faces:
                value = face.aus[au]
                read = face.status is Status.OK
                cells += (
                    [Bar(MAX_INTENSITY, 0, value, color="cyan"), f"{value:.1f}"]
                    if read
                    else ["", ""]
                )
            table.add_row(*cells)
        hidden = len(result.faces) - len(faces)
        note = f"{hidden} more not shown. " if hidden else ""
        title = Text(printable(self._name), "bold", no_wrap=True, overflow="ellipsis")
        return Group(title, Text(self._pace(result)), table, Text(f"{note}Ctrl-C ends.", "dim"))

    def _pace(self, result: FrameResult) -> str:
        span_s = self._arrivals[-1] - self._arrivals[0]
        fps = f"{(len(self._arrivals) - 1) / span_s:.1f}" if span_s > 0.1 else "-"
        latency = f"latency {1000 * self._latency_s:.0f} ms"
        return f"{result.time_s:.2f} s  {fps} fps  {latency}  dropped {self._tally.skipped}"

    def _in_words(self, face: Face) -> str:
        if face.status is not Status.OK:
            return face.status
        return " ".join(f"{au}={face.aus[au]:.1f}" for au in self._aus)


@contextmanager
def live_view(
    name: str, aus: Sequence[str], tally: Tally
) -> Iterator[Callable[[FrameResult], None]]:
    """Yield the function that shows a result."""
    readings = _Readings(name, aus, tally)
    console = Console()
    if sys.stdout.isatty() and not console.is_dumb_terminal:
        # Drawing has a thread of its own, so a slow terminal cannot cost a frame.
        with Live(
            console=console,
            get_renderable=lambda: readings.bars(console.width),
            refresh_per_second=_REDRAWS_A_SECOND,
            transient=True,
        ):
            yield readings.add
        return
    next_line_s = 0.0

    def show(result: FrameResult) -> None:
        nonlocal next_line_s
        readings.add(result)
        if result.time_s >= next_line_s:
            next_line_s = result.time_s + _LINE_EVERY_S
            for line in readings.lines(result):
                say(line)

    yield show
