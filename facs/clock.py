"""Times as a clock shows them."""

import re

_CLOCK = re.compile(r"(?:([0-9]+):)?([0-9]+):([0-5][0-9](?:[.,][0-9]+)?)")


def clock_seconds(text: str) -> float | None:
    """From "1:02.5" or "0:01:02.5", and None for any other text."""
    if not (clock := _CLOCK.fullmatch(text)):
        return None
    hours, minutes, seconds = (float(part.replace(",", ".")) for part in clock.groups("0"))
    return 3600 * hours + 60 * minutes + seconds
