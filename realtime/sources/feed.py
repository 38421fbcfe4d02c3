"""Keeps a live source coming: what drops out is opened again, and the outage is a gap in time."""

import itertools
import threading
import time
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import replace
from enum import StrEnum

from ...facs import InputError, OutageError
from .paced import Paced
from .source import Frame, Source

_FIRST_WAIT_S, _LONGEST_WAIT_S = 0.125, 1.0


class State(StrEnum):
    CONNECTING = "connecting"
    ONLINE = "online"
    OFFLINE = "offline"
    ENDED = "ended"
    FAILED = "failed"


class Feed(Source):
    """A recording plays once, at its own pace."""

    is_live = True

    def __init__(self, source: Source) -> None:
        self.name, self.path = source.name, source.path
        self.source = source
        self.state = State.CONNECTING
        self.problem = ""
        """Why it is offline or has failed."""
        self.outages = 0
        self.on_change: Callable[[Feed], None] = lambda feed: None
        self._last: tuple[int, float, float] | None = None
        """The last frame's number and time, and the clock's time when it came."""
        source.expect_outages()

    def frames(self, stop: threading.Event) -> Generator[Frame]:
        wait_s = _FIRST_WAIT_S
        for connection in itertools.count():
            before = self._last
            try:
                yield from self._continued(connection, stop)
                problem = f"{self.source.name} stopped sending video."
            except OutageError as error:
                problem = str(error)
            except InputError as error:
                self._change(State.FAILED, str(error))
                raise
            if stop.is_set() or self.state is State.FAILED:
                return
            if not self.source.is_live:
                self._change(State.ENDED)
                return
            self.outages += self.state is State.ONLINE
            self._change(State.OFFLINE, problem)
            wait_s = min(2 * wait_s, _LONGEST_WAIT_S) if self._last is before else _FIRST_WAIT_S
            if stop.wait(wait_s):
                return

    def abandon(self, problem: str) -> None:
        self._change(State.FAILED, problem)

    def _continued(self, connection: int, stop: threading.Event) -> Generator[Frame]:
        """One connection's frames, numbered and timed on from those before."""
        start: tuple[int, float] | None = None
        with closing(Paced(self.source).frames(stop)) as frames:
            for frame in frames:
                if self.state is State.FAILED:
                    return
                now_s = time.monotonic()
                if start is None:
                    index, time_s, then_s = self._last or (-1, 0.0, now_s)
                    start = (index + 1, time_s + now_s - then_s)
                    self._change(State.ONLINE)
                index, time_s = start[0] + frame.index, start[1] + frame.time_s
                self._last = (index, time_s, now_s)
                yield replace(frame, index=index, time_s=time_s, connection=connection)

    def _change(self, state: State, problem: str = "") -> None:
        if self.state is not State.FAILED and (state, problem) != (self.state, self.problem):
            self.state, self.problem = state, problem
            self.on_change(self)
