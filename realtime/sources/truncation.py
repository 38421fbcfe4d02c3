"""Notices a file that was cut short, which FFmpeg takes for a normal end.

Sizes in bytes decide. A header's duration or frame count is too often wrong in a sound file.
"""

from pathlib import Path
from typing import BinaryIO

import av

_SEGMENT_ID = b"\x18\x53\x80\x67"
_UNKNOWN_RIFF_SIZE = 0xFFFFFFFF


def is_cut_short(path: Path, stream: av.VideoStream) -> bool:
    if not path.is_file():
        return False
    kind = stream.container.format.name
    with path.open("rb") as file:
        if "mp4" in kind:
            end = max((entry.pos + entry.size for entry in stream.index_entries), default=0)
        elif "matroska" in kind:
            end = _matroska_end(file.read(256))
        else:
            end = _avi_end(file)
    return end > path.stat().st_size


def _matroska_end(head: bytes) -> int:
    """Where the segment ends, or 0 if it was written without a size, as a live recording is."""
    before, _, rest = head.partition(_SEGMENT_ID)
    if not rest:
        return 0
    # The first set bit gives the number's width, and all ones after it mean "unknown".
    width = 9 - rest[0].bit_length()
    unknown = 2 ** (7 * width) - 1
    size = int.from_bytes(rest[:width]) & unknown
    return 0 if size == unknown else len(before) + len(_SEGMENT_ID) + width + size


def _avi_end(file: BinaryIO) -> int:
    """Where the last RIFF chunk ends. An AVI has one for each gigabyte; other files have none."""
    end = 0
    while file.read(4) == b"RIFF":
        size = int.from_bytes(file.read(4), "little")
        if size == _UNKNOWN_RIFF_SIZE:
            break
        end = file.seek(size, 1)
    return end
