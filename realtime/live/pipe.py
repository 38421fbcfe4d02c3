"""Writes JSON Lines to a pipe, whose reader may be slow, late or gone."""

import os
import threading
from collections import deque
from collections.abc import Callable, Sequence
from typing import Self

from ..results import FrameResult
from ..table import JsonLines

_MAX_WAITING = 10_000
"""Rows: over five minutes of one face, in 5 MB."""
_PATIENCE_S = 2.0
"""At the end, a reader that takes no row for this long is given up."""


class Pipe:
    def __init__(
        self,
        open_pipe: Callable[[], int],
        aus: Sequence[str],
        tell: Callable[[str], None],
        closed: Callable[[], None],
    ) -> None:
        """`open_pipe` gives a file descriptor, and may wait for a reader to do so."""
        self.lost = 0
        """Rows that were discarded while the reader was still there."""
        self._layout, self._tell, self._closed = JsonLines(aus), tell, closed
        self._waiting: deque[str] = deque()
        self._changed = threading.Condition()
        self._open, self._ending, self._unwritten = True, False, 0
        self._thread = threading.Thread(
            target=self._write, args=(open_pipe,), name="facsline-pipe", daemon=True
        )

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __call__(self, result: FrameResult) -> None:
        lost = self.lost
        with self._changed:
            for line in self._layout.lines(result) if self._open else []:
                self._waiting.append(line)
                self._unwritten += 1
                if len(self._waiting) > _MAX_WAITING:
                    self._waiting.popleft()
                    self._unwritten -= 1
                    self.lost += 1
            self._changed.notify()
        if self.lost and not lost:
            self._tell("The reader of --jsonl is too slow, and its oldest rows are being dropped.")

    def __exit__(self, *exception: object) -> None:
        with self._changed:
            self._ending = True
            self._changed.notify()
        before = None
        while self._thread.is_alive() and self._unwritten and before != self._unwritten:
            before = self._unwritten
            self._thread.join(_PATIENCE_S)
        self.lost += self._unwritten if self._open else 0

    def _write(self, open_pipe: Callable[[], int]) -> None:
        try:
            # Unbuffered, since a buffer's lock, held for a stalled reader, would hang the exit.
            descriptor = open_pipe()
            while True:
                with self._changed:
                    self._changed.wait_for(lambda: self._waiting or self._ending)
                    if not self._waiting:
                        return
                    line = f"{self._waiting.popleft()}\n".encode()
                while line:
                    line = line[os.write(descriptor, line) :]
                with self._changed:
                    self._unwritten -= 1
        except BrokenPipeError:
            self._open = False
            self._closed()
        except OSError as error:
            self._tell(f"Cannot write --jsonl: {error.strerror}. Its rows are being lost.")
