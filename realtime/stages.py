"""Threads joined by bounded queues."""

import atexit
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from typing import Self

_WAKE_S = 0.2
"""Windows delivers Ctrl-C to a waiting thread only when it wakes."""
_JOIN_S = 0.5
"""How long to wait for a thread that may be stuck reading from the network."""


class Stage[T]:
    """Runs generators, each in a thread of its own, and hands their items to the next stage.

    An exception ends a generator's items like any other end, so that later stages finish their
    work. It is kept in `errors` for the owner to raise.
    """

    def __init__(
        self,
        name: str,
        producers: Sequence[Generator[T]],
        capacity: int,
        stop: threading.Event,
        drops: Callable[[], bool] = lambda: False,
    ) -> None:
        """When the queue is full a thread waits, or discards the oldest item if `drops()`."""
        self.errors: list[BaseException] = []
        self._queue: deque[T] = deque()
        self._capacity, self._stop, self._drops = capacity, stop, drops
        lock = threading.RLock()
        self._filled, self._emptied = threading.Condition(lock), threading.Condition(lock)
        self._wanted = 1
        """The reader is woken only once this many items wait."""
        self._running = len(producers)
        self._threads = [
            threading.Thread(target=self._run, args=(items,), name=f"facsline-{name}", daemon=True)
            for items in producers
        ]

    def __enter__(self) -> Self:
        for thread in self._threads:
            thread.start()
        # A daemon thread still inside a native library at exit would abort the process.
        atexit.register(self.close)
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __iter__(self) -> Iterator[T]:
        for batch in self.batches(1):
            yield from batch

    def batches(self, most: int, linger_s: float = 0.0) -> Iterator[list[T]]:
        """Yield up to `most` items at a time. The first waits at most `linger_s` for the others."""
        while True:
            with self._filled:
                while not self._gather(1, _WAKE_S):
                    pass
                if linger_s:
                    self._gather(min(most, self._capacity), linger_s)
                if self._stop.is_set() or not self._queue:
                    return
                batch = [self._queue.popleft() for _ in range(min(most, len(self._queue)))]
                self._emptied.notify(len(batch))
            yield batch

    def close(self) -> None:
        atexit.unregister(self.close)
        self._stop.set()
        with self._filled:
            self._filled.notify_all()
            self._emptied.notify_all()
        deadline = time.monotonic() + _JOIN_S
        for thread in self._threads:
            if thread is not threading.current_thread():
                thread.join(max(deadline - time.monotonic(), 0))

    def _gather(self, count: int, timeout_s: float) -> bool:
        self._wanted = count
        return self._filled.wait_for(
            lambda: len(self._queue) >= count or not self._running or self._stop.is_set(), timeout_s
        )

    def _run(self, items: Generator[T]) -> None:
        try:
            with closing(items):
                for item in items:
                    with self._filled:
                        while len(self._queue) >= self._capacity and not self._stop.is_set():
                            if self._drops():
                                self._queue.popleft()
                            else:
                                self._emptied.wait()
                        if self._stop.is_set():
                            return
                        self._queue.append(item)
                        if len(self._queue) >= self._wanted:
                            self._filled.notify()
        except BaseException as error:
            self.errors.append(error)
        finally:
            with self._filled:
                self._running -= 1
                self._filled.notify()


class Turns:
    """Lets only so many threads work at once, each on one item at a time."""

    def __init__(self, at_once: int) -> None:
        self._free = threading.Semaphore(at_once)
        self._next_in_line = threading.Lock()
        """Keeps a thread that always has work from taking back the turn that it just gave up."""

    def taking[T](self, items: Iterable[T]) -> Generator[T]:
        """A turn lasts from each item until the next is asked for, or the generator is closed."""
        for item in items:
            with self._next_in_line:
                self._free.acquire()
            try:
                yield item
            finally:
                self._free.release()
