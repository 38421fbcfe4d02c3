"""Threads joined by bounded queues."""

import atexit
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from typing import Generic, Self, TypeVar

T = TypeVar("T")

_WAKE_S = 0.2
"""Windows delivers Ctrl-C to a waiting thread only when it wakes."""
_JOIN_S = 0.5
"""How long to wait for a thread that may be stuck reading from the network."""


class Stage(Generic[T]):
    """Runs a generator in a thread of its own, and hands its items to the next stage.

    An exception ends the items like any other end, so that later stages finish their work. It is
    kept in `error` for the owner to raise.
    """

    def __init__(
        self,
        name: str,
        items: Generator[T],
        capacity: int,
        stop: threading.Event,
        drops: Callable[[], bool] = lambda: False,
    ) -> None:
        """When the queue is full the thread waits, or discards the oldest item if `drops()`."""
        self.error: BaseException | None = None
        self._queue: deque[T] = deque()
        self._capacity, self._stop, self._drops = capacity, stop, drops
        self._changed = threading.Condition()
        self._ended = threading.Event()
        self._thread = threading.Thread(
            target=self._run, args=(items,), name=f"facsline-{name}", daemon=True
        )

    def __enter__(self) -> Self:
        self._thread.start()
        # A daemon thread still inside a native library at exit would abort the process.
        atexit.register(self.close)
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __iter__(self) -> Iterator[T]:
        for batch in self.batches(1):
            yield from batch

    def batches(self, most: int, linger_s: float = 0.0) -> Iterator[list[T]]:
        """Yield the items that are ready, up to `most` at a time, after `linger_s` to gather."""
        while True:
            if linger_s and len(self._queue) < most:
                self._ended.wait(linger_s)
            with self._changed:
                while not (self._queue or self._ended.is_set() or self._stop.is_set()):
                    self._changed.wait(_WAKE_S)
                if self._stop.is_set() or not self._queue:
                    return
                batch = [self._queue.popleft() for _ in range(min(most, len(self._queue)))]
                self._changed.notify()
            yield batch

    def close(self) -> None:
        atexit.unregister(self.close)
        self._stop.set()
        self._wake()
        if self._thread is not threading.current_thread():
            self._thread.join(_JOIN_S)

    def _wake(self) -> None:
        with self._changed:
            self._changed.notify_all()

    def _run(self, items: Generator[T]) -> None:
        try:
            with closing(items):
                for item in items:
                    with self._changed:
                        while len(self._queue) >= self._capacity and not self._stop.is_set():
                            if self._drops():
                                self._queue.popleft()
                            else:
                                self._changed.wait()
                        if self._stop.is_set():
                            return
                        self._queue.append(item)
                        self._changed.notify()
        except BaseException as error:
            self.error = error
        finally:
            self._ended.set()
            self._wake()
