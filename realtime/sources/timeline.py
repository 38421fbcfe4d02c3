"""Turns a source's timestamps, however odd, into seconds that start at 0 and never go back."""

_RESTART_S = 1.0
"""A step back by more than this is a clock that restarted, as where two recordings were joined."""


class Timeline:
    def __init__(self) -> None:
        self._origin: float | None = None
        self._last_s = 0.0
        self._next_s = 0.0

    def place(self, stamp_s: float | None, duration_s: float) -> float:
        """The time of the next frame. With no usable stamp, it follows on from the one before."""
        if stamp_s is None:
            time_s = self._next_s
        else:
            if self._origin is None or stamp_s - self._origin < self._last_s - _RESTART_S:
                self._origin = stamp_s - self._next_s
            time_s = max(stamp_s - self._origin, self._last_s)
        self._last_s, self._next_s = time_s, time_s + duration_s
        return time_s
