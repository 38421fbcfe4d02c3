"""Runs `live` in the background, and collects what it says."""

import json
import signal
import subprocess
import threading
import time
from contextlib import contextmanager

from support import CLI, wait_until


class Running:
    def __init__(self, process):
        self.process, self.rows, self.said = process, [], []
        self._threads = [
            threading.Thread(target=self._collect_rows),
            threading.Thread(target=lambda: self.said.extend(process.stderr)),
        ]
        for thread in self._threads:
            thread.start()

    def _collect_rows(self):
        for line in self.process.stdout:
            self.rows.append(json.loads(line))

    def next_row(self, after_s=None, **cells):
        """The first row captured after that time, or from now on, that has these cells."""
        after_s = after_s or time.time()

        def found():
            fresh = (row for row in self.rows if row["unix_time_s"] > after_s)
            return next((row for row in fresh if cells.items() <= row.items()), None)

        wait_until(lambda: found() or self.process.poll() is not None, f"a row with {cells}")
        assert found(), self.said
        return found()

    def line_with(self, words):
        wait_until(lambda: words in "".join(self.said) or self.process.poll() is not None, words)
        return next(line for line in self.said if words in line)

    def end(self):
        self.process.send_signal(signal.SIGINT)
        status = self.process.wait(30)
        for thread in self._threads:
            thread.join()
        return status


@contextmanager
def live(*arguments, **options):
    command = [*CLI, "live", "--jsonl", "-", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, text=True, **pipes, **options) as process:
        running = Running(process)
        try:
            yield running
        finally:
            process.kill()
            running.end()
