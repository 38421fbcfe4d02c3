"""One source of a live run, and how it is doing."""

import time
from collections import deque

from ..results import FrameResult
from ..series import Series
from ..sources import Feed
from ..tally import Tally, counted

_PACE_FRAMES = 30
_STALE_S = 2.0


class Channel:
    def __init__(self, feed: Feed, series: Series) -> None:
        self.feed, self.series = feed, series
        self.tally = Tally()
        self.last: FrameResult | None = None
        self._arrivals: deque[float] = deque(maxlen=_PACE_FRAMES)
        self._fps = self._latency_s = 0.0

    def add(self, result: FrameResult) -> None:
        self._arrivals.append(now_s := time.monotonic())
        if now_s - self._arrivals[0] > 0.1:
            self._fps = (len(self._arrivals) - 1) / (now_s - self._arrivals[0])
        self._latency_s = max(time.time() - result.unix_time_s, 0)
        self.tally.add(result)
        self.last = result

    @property
    def current(self) -> FrameResult | None:
        """The last result, unless it is too old to pass for the present."""
        last = self.last
        fresh = last and not self.feed.problem and time.monotonic() - self._arrivals[-1] < _STALE_S
        return last if fresh else None

    @property
    def pace(self) -> str:
        parts = [f"dropped {self.tally.skipped}", *self.troubles]
        if result := self.current:
            latency = f"latency {1000 * self._latency_s:.0f} ms"
            parts[:0] = [f"{result.time_s:.2f} s", f"{self._fps:.1f} fps", latency]
        return "  ".join(parts)

    @property
    def troubles(self) -> list[str]:
        counts = {"outage": self.feed.outages, "bad packet": self.feed.source.bad_packets}
        return [counted(number, noun) for noun, number in counts.items() if number]
