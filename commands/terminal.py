"""Prints lines. A file's name stays text: it cannot break a line or steer the terminal."""

import sys
from typing import TextIO


def printable(text: str) -> str:
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def say(text: str, stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    encoding = stream.encoding or "utf-8"
    stream.write(printable(text).encode(encoding, "backslashreplace").decode(encoding) + "\n")
    stream.flush()


def complain(text: str) -> None:
    say(f"Error: {text}", sys.stderr)
