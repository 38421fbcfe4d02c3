"""Shows a live run: a board with keys in a terminal, and plain lines anywhere else.

Both draw from a thread of their own, so that a slow terminal cannot cost a frame.
"""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import TextIO

from ..realtime import Face, Status
from ..realtime.live.run import LiveRun
from .terminal import say

_LINE_EVERY_S = 0.5
_REDRAW_S = 0.1


def live_view(run: LiveRun, screen: TextIO, banner: str) -> AbstractContextManager[None]:
    # JSON Lines on the same terminal would tear the board.
    free = screen is sys.stdout or not sys.stdout.isatty()
    if free and screen.isatty() and os.environ.get("TERM") not in ("dumb", "unknown"):
        return _board(run, screen, banner)
    return _lines(run, screen)


@contextmanager
def _board(run: LiveRun, screen: TextIO, banner: str) -> Iterator[None]:
    from blessed import Terminal
    from rich.console import Console
    from rich.live import Live

    from .live_board import Board

    board, keyboard, console = Board(run, banner), Terminal(stream=screen), Console(file=screen)
    display = Live(
        console=console,
        screen=True,
        auto_refresh=False,
        redirect_stdout=False,
        redirect_stderr=False,
    )

    def draw(ending: threading.Event) -> None:
        while not ending.is_set():
            display.update(board.render(*console.size), refresh=True)
            if sys.stdin.isatty():
                board.press(keyboard.inkey(_REDRAW_S))
            else:
                ending.wait(_REDRAW_S)

    with keyboard.cbreak(), display, _in_thread(draw):
        yield


def _lines(run: LiveRun, screen: TextIO) -> AbstractContextManager[None]:
    notices: deque[str] = deque(maxlen=100)
    run.listeners.append(notices.append)

    def write(ending: threading.Event) -> None:
        ended = False
        while not ended:
            ended = ending.wait(_LINE_EVERY_S)
            while notices:
                say(notices.popleft(), sys.stderr)
            # With --jsonl -, the readings are on stdout already.
            for name, channel in run.channels.items() if screen is sys.stdout else []:
                if result := channel.current:
                    start = f"{name}  {channel.pace}" if len(run.channels) > 1 else channel.pace
                    for text in [*map(_in_words, result.faces)] or [Status.NO_FACE]:
                        say(f"{start}  {text}", screen)

    return _in_thread(write)


def _in_words(face: Face) -> str:
    levels = " ".join(f"{au}={level:.1f}" for au, level in face.aus.items())
    return f"face {face.face_id} {levels if face.status is Status.OK else face.status}"


@contextmanager
def _in_thread(work: Callable[[threading.Event], None]) -> Iterator[None]:
    def guarded() -> None:
        # A terminal or a pipe that has gone must not end the recording.
        with suppress(OSError):
            work(ending)

    ending = threading.Event()
    thread = threading.Thread(target=guarded, name="facsline-view", daemon=True)
    thread.start()
    try:
        yield
    finally:
        ending.set()
        thread.join(1)
