"""Reads the FairFace photos. Needs only OpenCV, so MediaPipe's environment can import it too."""

import zipfile
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

PAD_PX = 40
"""The photos are 160 px and cropped tight; a detector needs a quarter more on each side."""


def read_photos(data: Path, split: str) -> Iterator[tuple[str, NDArray[np.uint8]]]:
    """Yield the name and padded RGB pixels of each photo of `split` ("train" or "val")."""
    for archive_path in sorted((data / "fairface").glob(f"{split}-*.zip")):
        with zipfile.ZipFile(archive_path) as archive:
            for name in archive.namelist():
                photo = cv2.imdecode(
                    np.frombuffer(archive.read(name), np.uint8), cv2.IMREAD_COLOR_RGB
                )
                assert photo is not None, name
                yield name, np.pad(photo, ((PAD_PX, PAD_PX), (PAD_PX, PAD_PX), (0, 0)), "edge")
