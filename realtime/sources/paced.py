"""Plays a recording at the pace of its timestamps, as a camera. What is live passes through."""

import threading
import time
from collections.abc import Generator
from contextlib import closing
from dataclasses import replace

from .source import Frame, Source


class Paced(Source):
    is_live = True

    def __init__(self, recording: Source) -> None:
        self.name, self.path = recording.name, recording.path
        self._recording = recording

    def frames(self, stop: threading.Event) -> Generator[Frame]:
        with closing(self._recording.frames(stop)) as frames:
            start: tuple[float, float] | None = None
            for frame in frames:
                if self._recording.is_live:
                    yield frame
                    continue
                start = start or (time.monotonic(), time.time())
                if stop.wait(start[0] + frame.time_s - time.monotonic()):
                    return
                yield replace(frame, unix_time_s=start[1] + frame.time_s)
