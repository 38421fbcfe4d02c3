"""A live run of one or more sources."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import Any

from ...facs import InputError, OutputError
from ..pipeline import Analyzer
from ..provenance import describe
from ..recording import Recording
from ..results import FrameResult
from ..sources import Feed, Source, State
from .channel import Channel
from .neutral import NeutralTaker, moment

MAX_SOURCES = 64
MAX_LABEL = 200

_OPENING_S = 10
"""However short the duration, a source may take this long over its first frame."""
_GRACE_S = 0.5
"""Past the duration, for the frames that are still in the pipeline."""


class LiveRun:
    """`take_neutral`, `mark` and `stop` may be used from any thread."""

    def __init__(self, analyzer: Analyzer, sources: Sequence[Source]) -> None:
        if len(sources) > MAX_SOURCES:
            raise InputError(f"One run takes {MAX_SOURCES} sources at most. Start a second one.")
        self.analyzer = analyzer
        self.stop = threading.Event()
        self.recordings: list[Recording] = []
        self.outputs: list[Callable[[FrameResult], None]] = []
        """Each gets every result, and must not wait for its reader."""
        self.listeners: list[Callable[[str], None]] = []
        """Each is told of what happens, in a sentence."""
        self.events: list[dict[str, object]] = []
        self.channels: dict[str, Channel] = {}
        """By the name in each result's `source`."""
        seen: Counter[str] = Counter()
        for feed in map(Feed, sources):
            # Two channels of one recorder may differ only in the query, which a name leaves out.
            while feed.name in self.channels:
                seen[feed.source.name] += 1
                feed.name = f"{feed.source.name} #{seen[feed.source.name] + 1}"
            feed.on_change = self._report
            self.channels[feed.name] = Channel(feed, analyzer.series(feed))
        self._deadline: threading.Timer | None = None
        self._timed_out = False
        self._opened_by = time.monotonic() + _OPENING_S

    def run(self, duration_s: float | None = None) -> None:
        """Go on until the sources end, `stop` is set, or `duration_s` after the first frame.

        With no frame at all, the duration counts from now.

        Raises:
            InputError: The first of `failures`, if all the sources end by themselves.
        """
        series = [channel.series for channel in self.channels.values()]
        going, started = set(self.channels), False
        self._stop_after(duration_s)
        try:
            with closing(self.analyzer.run(series, self.stop)) as results:
                for result in results:
                    if duration_s is not None and not started:
                        started = True
                        self._stop_after(duration_s + _GRACE_S)
                    if duration_s is None or result.time_s < duration_s:
                        self._deliver(result)
                    elif not (going := going - {result.source}):
                        break
        finally:
            self._stop_after(None)

    @property
    def failures(self) -> list[str]:
        """Of the sources that failed, and of those that never answered."""
        return [
            each.feed.problem or f"{name} sent no video before the run ended. Check it."
            for name, each in self.channels.items()
            if each.feed.state is State.FAILED
            or (not each.last and (each.feed.problem or self._timed_out))
        ]

    def tell(self, text: str) -> None:
        for listener in self.listeners:
            listener(text)

    def take_neutral(self, channel: Channel) -> None:
        def taken(event: dict[str, object]) -> None:
            self._record({"kind": "neutral"} | event, f"Took face {event['face_id']} as neutral.")

        if not channel.current:
            self.tell("No neutral face: the source is sending no video.")
            return
        self.tell("Taking the neutral face. Relax, and stay silent.")
        channel.series.observer = NeutralTaker(channel.series, self.analyzer.aus, taken, self.tell)

    def mark(self, label: str = "") -> None:
        if not self.recordings:
            self.tell("Nothing is being recorded, so no mark was kept. Start with --out FILE.csv.")
            return
        frames = [moment(now) for each in self.channels.values() if (now := each.current)]
        number = 1 + sum(event["kind"] == "mark" for event in self.events)
        event: dict[str, object] = {"kind": "mark", "label": label[:MAX_LABEL], "frames": frames}
        self._record(event, f"Kept mark {number}. {label[:MAX_LABEL]}".strip())

    def provenance(self) -> dict[str, Any]:
        content = describe(self.analyzer, [each.series for each in self.channels.values()])
        if any(event["kind"] == "neutral" for event in self.events):
            content["baseline"] = "live"
        sources = [
            {
                "name": name,
                "dropped": each.tally.skipped,
                "bad_packets": each.feed.source.bad_packets,
                "outages": each.feed.outages,
                "calibrated_ids": [*each.series.calibrated_ids],
            }
            for name, each in self.channels.items()
        ]
        return content | {"sources": sources, "events": [*self.events]}

    def _deliver(self, result: FrameResult) -> None:
        for output in self.outputs:
            output(result)
        for recording in self.recordings:
            recording.write(result)
        self.channels[result.source].add(result)

    def _record(self, event: dict[str, object], text: str) -> None:
        self.events.append(event | {"unix_time_s": round(time.time(), 6)})
        try:
            for recording in self.recordings:
                recording.update_sidecar()
        except OutputError as error:
            text = str(error)
        self.tell(text)

    def _report(self, feed: Feed) -> None:
        if feed.state is State.OFFLINE:
            self.tell(f"{feed.problem} Trying again.")
        elif feed.state is State.ONLINE and feed.outages:
            self.tell(f"{feed.name} is back.")
        elif feed.state is State.FAILED and len(self.channels) > 1:
            self.tell(f"{feed.problem} The other sources go on.")

    def _stop_after(self, seconds: float | None) -> None:
        if self._deadline:
            self._deadline.cancel()
        if seconds is not None:
            self._deadline = threading.Timer(min(seconds, threading.TIMEOUT_MAX), self._time_out)
            self._deadline.daemon = True
            self._deadline.start()

    def _time_out(self) -> None:
        channels = self.channels.values()
        opening = any(each.feed.state in (State.CONNECTING, State.ONLINE) for each in channels)
        if (
            opening
            and not any(each.last for each in channels)
            and time.monotonic() < self._opened_by
        ):
            self._stop_after(_GRACE_S)
            return
        self._timed_out = True
        self.stop.set()
