"""A person's neutral face, and its file.

A profile holds pictures, not readings, so that it suits any model, later ones included.
"""

import base64
import hashlib
import io
import json
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..engines import CropSpec, Engine
from ..facs import MAX_INTENSITY, InputError
from ..facs.files import check_readable, replacing, writing
from .align import anchors_in, crop_region
from .picture import Picture, Pixels

_SIDE_PX = 160
STORED = [CropSpec(_SIDE_PX, 50, 60, follows_mouth) for follows_mouth in (False, True)]
"""Each moment is kept in both ways, wider and finer than a model's crop. This is format 1."""

_FORMAT = "facsline-profile"
_VERSION = 1
_MAX_BYTES = 2**21


@dataclass(frozen=True, eq=False)
class Profile:
    pictures: Pixels
    """(moments, 2, 160, 160) grey crops of the face at rest."""

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.pictures.tobytes()).hexdigest()

    def readings(self, engine: Engine) -> NDArray[np.float64]:
        """(moments, AUs): what the models read at each moment."""
        faces = [{spec: _cut(pair, spec) for spec in engine.models.specs} for pair in self.pictures]
        return engine.infer(faces).clip(0, MAX_INTENSITY)

    def rest(self, engine: Engine) -> NDArray[np.float64]:
        """Each AU's reading at rest."""
        return np.asarray(np.median(self.readings(engine), axis=0))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the file, so that `path` holds either the whole of it or what it held before.

        Raises:
            OutputError: It cannot be written.
        """
        content = {
            "format": _FORMAT,
            "version": _VERSION,
            "pictures": [*map(_packed, self.pictures)],
        }
        with writing(Path(path)), replacing(Path(path)) as partial:
            partial.write_bytes(json.dumps(content, indent=2).encode() + b"\n")


def load_profile(path: str | os.PathLike[str]) -> Profile:
    """Read a profile's file.

    Raises:
        InputError: It is missing, damaged, not a profile, or from a later release.
    """
    check_readable(Path(path))
    try:
        with Path(path).open("rb") as file:
            content = json.loads(file.read(_MAX_BYTES))
        if content["format"] != _FORMAT:
            raise ValueError("another format")
        if content["version"] > _VERSION:
            raise InputError(
                f"{path} has profile format {content['version']}, and this release reads up to "
                f"{_VERSION}. Upgrade facsline."
            )
        return Profile(np.stack([_unpacked(text) for text in content["pictures"]]))
    except (
        Image.DecompressionBombError,
        KeyError,
        OSError,
        RecursionError,
        SyntaxError,
        TypeError,
        ValueError,
    ) as error:
        raise InputError(
            f"{path} is damaged or is not a profile. Make one with: facsline calibrate"
        ) from error


def _cut(pair: Pixels, spec: CropSpec) -> Pixels:
    way = int(spec.follows_mouth)
    picture = Picture.from_crop(pair[way])
    return picture.grey(crop_region(anchors_in(STORED[way]), spec), spec.size_px)


def _packed(pair: Pixels) -> str:
    content = io.BytesIO()
    Image.fromarray(np.concatenate(pair)).save(content, "PNG")
    return base64.b64encode(content.getvalue()).decode()


def _unpacked(text: str) -> Pixels:
    content = base64.b64decode(text, validate=True)
    # Decoding alone does not look at the checksums.
    Image.open(io.BytesIO(content), formats=["PNG"]).verify()
    with Image.open(io.BytesIO(content), formats=["PNG"]) as image:
        if (image.mode, image.size) != ("L", (_SIDE_PX, len(STORED) * _SIDE_PX)):
            raise ValueError("another kind of picture")
        return np.asarray(image).reshape(-1, _SIDE_PX, _SIDE_PX)
