"""Lays FairFace photos out for labelling. A sheet shows a number for each face, and no score.

python -m recipes.contact_sheets DATA NAMES.txt OUT
"""

import sys
from collections.abc import Sequence
from itertools import batched
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from .fairface import PAD_PX, read_photos

_COLUMNS, _ROWS, _TILE_PX = 6, 5, 252


def sheet(pictures: Sequence[NDArray[np.uint8]], captions: Sequence[str]) -> NDArray[np.uint8]:
    page = np.zeros((_ROWS, _TILE_PX, _COLUMNS, _TILE_PX, 3), np.uint8)
    for place, (picture, caption) in enumerate(zip(pictures, captions, strict=True)):
        tile = cv2.resize(picture, (_TILE_PX - 4, _TILE_PX - 4), interpolation=cv2.INTER_CUBIC)
        cv2.rectangle(tile, (0, 0), (14 * len(caption) + 4, 22), (0, 0, 0), cv2.FILLED)
        cv2.putText(tile, caption, (2, 18), cv2.FONT_HERSHEY_SIMPLEX, 0.65, (255, 255, 0), 2)
        page[place // _COLUMNS, 2:-2, place % _COLUMNS, 2:-2] = tile
    return page.reshape(_ROWS * _TILE_PX, -1, 3)


def write_sheets(data: Path, names: list[str], out: Path) -> None:
    """Each face is captioned with the number in its file's name."""
    wanted = set(names)
    photos = {
        name: photo[PAD_PX:-PAD_PX, PAD_PX:-PAD_PX]
        for name, photo in read_photos(data, Path(names[0]).parent.name)
        if name in wanted
    }
    out.mkdir(parents=True, exist_ok=True)
    for number, shown in enumerate(batched(names, _COLUMNS * _ROWS, strict=False)):
        page = sheet([photos[name] for name in shown], [Path(name).stem for name in shown])
        cv2.imwrite(out / f"{number:03}.png", page[..., ::-1])


if __name__ == "__main__":
    write_sheets(Path(sys.argv[1]), Path(sys.argv[2]).read_text().split(), Path(sys.argv[3]))
