"""A still picture, which is a source of one frame."""

import threading
from collections.abc import Generator
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from ...facs import InputError
from ...facs.files import check_readable
from ..picture import Picture, Pixels
from .source import Frame, Source

_FORMATS = ["JPEG", "PNG", "WEBP", "TIFF", "BMP", "AVIF", "GIF"]


class Still(Source):
    frames_from_header = 1

    def __init__(self, path: Path) -> None:
        self.name = str(path)
        self.path: Path = path

    def frames(self, stop: threading.Event) -> Generator[Frame]:
        check_readable(self.path)
        try:
            picture = Picture.from_rgb(self._read())
        except Image.DecompressionBombError as error:
            raise self.too_large() from error
        except (OSError, SyntaxError, ValueError) as error:
            raise InputError(
                f"{self.name} is damaged or is not a picture. Check that it opens in a viewer."
            ) from error
        yield Frame(0, 0.0, picture)

    def _read(self) -> Pixels:
        with Image.open(self.path, formats=_FORMATS) as stored:
            self.check_size(*stored.size)
            # A camera's JPEG may carry a preview or a depth map as a second picture.
            if getattr(stored, "is_animated", False) and stored.format != "MPO":
                raise InputError(f"{self.name} holds several pictures. Convert it to a video.")
            image = ImageOps.exif_transpose(stored)
        if image.mode.startswith(("I", "F")):
            # Pillow would clip deep grey levels, not scale them.
            levels = np.asarray(image, np.float32)
            image = Image.fromarray(levels * (255 / max(float(levels.max()), 1e-6)))
        return np.asarray(image.convert("RGB"))
