"""Publishes readings on Lab Streaming Layer, a stream for each source. Needs the `lsl` extra."""

import math
import socket
import time
from collections.abc import Sequence

import pylsl

from ..results import FrameResult, Status
from ..table import Table

_STATUS_CODES = {Status.OK: 0, Status.NO_FACE: 1, Status.TOO_SMALL: 2, Status.TURNED_AWAY: 3}


class Lsl:
    """A sample for each row. liblsl keeps a bounded buffer for each reader, in its own threads."""

    def __init__(self, sources: Sequence[str], aus: Sequence[str], model: str) -> None:
        self._table = Table(aus, live=False)
        self._outlets = {source: self._outlet(source, model) for source in sources}

    def close(self) -> None:
        self._outlets.clear()

    def __call__(self, result: FrameResult) -> None:
        captured_s = pylsl.local_clock() - (time.time() - result.unix_time_s)
        for row in self._table.records(result):
            row["status"] = _STATUS_CODES[Status(str(row["status"]))]
            sample = [math.nan if cell is None else cell for cell in row.values()]
            self._outlets[result.source].push_sample(sample, captured_s)

    def _outlet(self, source: str, model: str) -> pylsl.StreamOutlet:
        columns = list(self._table.decimals)
        # By this ID, a recorder finds the stream again after a restart. liblsl's query quotes it.
        identity = f"facsline {socket.gethostname()} {source}".replace("'", "")
        info = pylsl.StreamInfo(
            "facsline", "FACS", len(columns), pylsl.IRREGULAR_RATE, "double64", identity
        )
        info.set_channel_labels(columns)
        info.desc().append_child_value("source", source).append_child_value("model", model)
        return pylsl.StreamOutlet(info)
