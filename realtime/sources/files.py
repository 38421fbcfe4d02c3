"""Which files hold pictures or video, and whether one can be read."""

from pathlib import Path

from ...facs import InputError

STILL_SUFFIXES = {".avif", ".bmp", ".jfif", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"}
VIDEO_SUFFIXES = {
    *(".3gp", ".asf", ".avi", ".dv", ".flv", ".m2ts", ".m4v", ".mkv", ".mod", ".mov", ".mp4"),
    *(".mpeg", ".mpg", ".mts", ".mxf", ".ogv", ".ts", ".vob", ".webm", ".wmv"),
}
"""What is taken from a folder. A video that is named directly may have any suffix."""


def check_readable(path: Path) -> None:
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Give a file in it.")
        # A pipe can be opened only once, and has no size.
        if path.is_fifo():
            return
        with path.open("rb") as file:
            if not file.read(1):
                raise InputError(f"{path} is empty. Copy it again from its source.")
    except FileNotFoundError as error:
        raise InputError(f"{path} does not exist. Check the path.") from error
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
