"""Connects the outputs that `live` was asked for, and reports on them at the end."""

import os
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import TextIO

from ..facs import OutputError
from ..realtime.live.address import Address
from ..realtime.live.pipe import Pipe
from ..realtime.live.run import LiveRun
from ..realtime.recording import Recording
from ..realtime.table import JsonLines, Layout, Table
from .destinations import check_outputs
from .startup import silenced_stderr
from .terminal import say


class Outputs:
    def __init__(self, run: LiveRun, stack: ExitStack, screen: TextIO) -> None:
        self._run, self._stack, self._screen = run, stack, screen
        self._pipe: Pipe | None = None
        self.banner = ""
        """What the view should keep showing."""

    def record(self, out: Path | None, jsonl: str | None, other_inputs: Sequence[Path]) -> None:
        run, aus = self._run, self._run.analyzer.aus
        inputs = [*other_inputs, *(c.feed.path for c in run.channels.values() if c.feed.path)]
        files: dict[Path, Layout] = {}
        if out:
            check_outputs([out], inputs)
            files[out] = Table(aus, live=True)
        if jsonl == "-":
            self._open_pipe(None)
        elif (
            jsonl and os.path.exists(jsonl) and not (os.path.isfile(jsonl) or os.path.isdir(jsonl))
        ):
            self._open_pipe(jsonl)
        elif jsonl is not None:
            check_outputs([Path(jsonl)], [*inputs, *files], (".jsonl", ".ndjson"), "--jsonl")
            files[Path(jsonl)] = JsonLines(aus)
        for path, layout in files.items():
            recording = Recording(path, layout, run.provenance, live=True)
            run.recordings.append(self._stack.enter_context(recording))

    def publish(self, osc: Sequence[str], lsl: bool, web: str | None) -> None:
        """Each library takes time to import, so only those asked for are."""
        run, aus, names = self._run, self._run.analyzer.aus, list(self._run.channels)
        enter = self._stack.enter_context
        for target in osc:
            from ..realtime.live.osc import Osc

            to = Address.of(target, "--osc")
            if not to.resolved[1]:
                raise OutputError("--osc needs a port from 1 to 65535, such as 9000.")
            run.outputs.append(enter(closing(Osc(to, names, aus, run.tell))))
        if lsl:
            with silenced_stderr():
                from ..realtime.live.lsl import Lsl

                run.outputs.append(
                    enter(closing(Lsl(names, aus, run.analyzer.engine.models.sha256)))
                )
        if web:
            from ..realtime.live.web import Dashboard

            dashboard = enter(Dashboard(run, Address.of(web, "--web-address")))
            run.outputs.append(dashboard)
            self.banner = dashboard.url
            say(f"The dashboard is at {dashboard.url}", self._screen)

    def summarise(self) -> None:
        run = self._run
        seen = {name: channel for name, channel in run.channels.items() if channel.last}
        lines = [
            f"{name}: "
            f"{'; '.join([each.tally.summary(each.series.calibrated_ids), *each.troubles])}."
            for name, each in seen.items()
        ]
        if seen:
            lines.append(f"Ran on {run.analyzer.engine}.")
            for recording in run.recordings:
                moved = f" The earlier one is now {recording.earlier}." if recording.earlier else ""
                lines.append(f"Wrote {recording.path}.{moved}")
        with suppress(BrokenPipeError):
            for line in lines:
                say(line, self._screen)

    def losses(self) -> list[str]:
        if not (self._pipe and self._pipe.lost):
            return []
        return [f"{self._pipe.lost:,} rows did not reach the reader of --jsonl. Record with --out."]

    def _open_pipe(self, path: str | None) -> None:
        run = self._run

        def closed() -> None:
            if run.recordings or len(run.outputs) > 1:
                run.tell("The reader of --jsonl has gone. The other outputs go on.")
            else:
                run.stop.set()

        def descriptor() -> int:
            return os.open(path, os.O_WRONLY) if path else 1

        self._pipe = self._stack.enter_context(Pipe(descriptor, run.analyzer.aus, run.tell, closed))
        run.outputs.append(self._pipe)
