"""A video file."""

from pathlib import Path

import av
from av.container import InputContainer

from ...facs import InputError
from ...facs.files import check_readable
from .video import OPEN_OPTIONS, Video

_TEXT_FORMATS = {"tty", "bin", "xbin", "adf", "idf"}
"""FFmpeg would draw these as pictures."""
_HEIC_BRANDS = {"heic", "heix", "mif1"}
"""FFmpeg would give one tile of such a picture."""


class VideoFile(Video):
    def __init__(self, path: Path) -> None:
        self.name = str(path)
        self.path: Path = path

    def _open(self) -> InputContainer:
        check_readable(self.path)
        not_video = InputError(
            f"{self.name} is not a video, or its recording was never finished. "
            "Check that it opens in a video player."
        )
        try:
            # A playlist is a file too, and must not lead to the network.
            container = av.open(
                self.path,
                "r",
                options={"protocol_whitelist": "file"},
                container_options=OPEN_OPTIONS,
            )
        except av.FFmpegError as error:
            raise not_video from error
        if container.format.name in _TEXT_FORMATS:
            container.close()
            raise not_video
        if container.metadata.get("major_brand") in _HEIC_BRANDS:
            container.close()
            raise InputError(f"{self.name} is a HEIC picture, which cannot be read. Save as JPEG.")
        return container
