"""What every source of frames has in common."""

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Generator
from dataclasses import dataclass, field
from pathlib import Path

from ...facs import InputError
from ..picture import Picture

MAX_SIDE_PX = 16_384
MAX_PIXELS = 150_000_000


@dataclass(frozen=True, slots=True)
class Frame:
    index: int
    """From 0. Frames that were dropped or damaged keep their numbers."""
    time_s: float
    """Since the first frame. It never decreases."""
    picture: Picture
    unix_time_s: float = field(default_factory=time.time)
    """When the frame was read."""
    connection: int = 0
    """It changes where a live source dropped out."""


class Source(ABC):
    """Somewhere that frames come from. Nothing is opened until they are asked for."""

    name: str
    """What to call it in messages and outputs. It never holds a password."""
    path: Path | None = None
    """The file that it reads, if any."""
    is_live = False
    """Whether frames come at their own pace, so that those which find no room are dropped."""
    frames_from_header: int | None = None
    """An estimate for a progress bar, known once the first frame has been read."""
    bad_packets = 0
    """Those that were damaged or could not be decoded."""

    @abstractmethod
    def frames(self, stop: threading.Event) -> Generator[Frame]:
        """Open the source and read it to its end. A source that waits gives up when `stop` is set.

        Raises:
            InputError: It cannot be opened or read.
        """

    def expect_outages(self) -> None:  # noqa: B027
        """It will be opened again after an outage, so it may give up on a silence sooner."""

    def abandon(self, problem: str) -> None:  # noqa: B027
        """Nothing will take its frames any more."""

    def check_size(self, width: int, height: int) -> None:
        if max(width, height) > MAX_SIDE_PX or width * height > MAX_PIXELS:
            raise self.too_large()

    def too_large(self) -> InputError:
        return InputError(
            f"{self.name} is over the limit of {MAX_SIDE_PX:,} px a side and "
            f"{MAX_PIXELS // 10**6} megapixels. Scale it down."
        )
