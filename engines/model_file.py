"""The model file: a zip of `model.json` and `network.onnx`. Nothing in it is code or a pickle."""

import hashlib
import json
import os
import re
import zipfile
import zlib
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ..facs import MAX_INTENSITY, ModelError
from ..facs.files import replacing

SUFFIX = ".facsmodel"
DEFAULT_MODEL = Path(__file__).with_name(f"default{SUFFIX}")

_FORMAT = "facsline-model"
_VERSION = 2
_SCALE = {"kind": "intensity", "min": 0.0, "max": MAX_INTENSITY}
_PIXELS = "grey levels as float32; the network normalises each crop's contrast"
_MAX_UNPACKED_BYTES = 512 * 2**20


@dataclass(frozen=True)
class CropSpec:
    """How a face is cut for the network: level, and centred between the eyes."""

    size_px: int = 64
    eye_distance_px: float = 25.0
    eye_row_px: float = 20.0
    """From the top of the crop."""
    follows_mouth: bool = True
    """Whether it is also sheared and stretched, so that the mouth lands near one place."""

    def __post_init__(self) -> None:
        size = self.size_px
        if not (0 < self.eye_distance_px < size <= 1024 and 0 < self.eye_row_px < size):
            raise ValueError(f"the eyes must lie inside a crop of at most 1024 px, got {self}")


@dataclass(frozen=True)
class Model:
    aus: tuple[str, ...]
    """The name of each output, such as "AU12"."""
    crop: CropSpec
    origin: dict[str, Any]
    """What made the weights: the method, the data and its licence."""
    network: bytes
    """ONNX: `crops` (batch, 1, size, size) to `intensities` (batch, AUs), both float32."""

    def __post_init__(self) -> None:
        named = all(re.fullmatch(r"AU\d\d", au) for au in self.aus)
        if not (self.aus and named and len(set(self.aus)) == len(self.aus)):
            raise ValueError(f"AUs need distinct names such as AU01, got {self.aus}")

    def __repr__(self) -> str:
        return f"Model({', '.join(self.aus)}; {self.sha256[:12]})"

    @cached_property
    def sha256(self) -> str:
        """The hash of the weights and of all that gives their outputs a meaning."""
        crop = asdict(self.crop)
        # Format 1 had no such key, and its models keep the hashes that outputs have recorded.
        if not self.crop.follows_mouth:
            del crop["follows_mouth"]
        meaning = json.dumps([self.aus, crop])
        return hashlib.sha256(meaning.encode() + self.network).hexdigest()


def save_model(model: Model, path: Path) -> None:
    """Write `model`, so that `path` holds either the whole of it or what it held before."""
    header = {
        "format": _FORMAT,
        "version": _VERSION,
        "aus": model.aus,
        "scale": _SCALE,
        "preprocessing": {"pixels": _PIXELS, "crop": asdict(model.crop)},
        "origin": model.origin,
    }
    with replacing(path) as partial, zipfile.ZipFile(partial, "w") as archive:
        # A bare ZipInfo has a fixed date, so equal models make equal files.
        archive.writestr(zipfile.ZipInfo("model.json"), json.dumps(header, indent=2))
        archive.writestr(zipfile.ZipInfo("network.onnx"), model.network)


def load_model(path: str | os.PathLike[str] = DEFAULT_MODEL) -> Model:
    """Read a model file.

    Raises:
        ModelError: The file is missing, damaged, not a model, or from a later release.
    """
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MAX_UNPACKED_BYTES:
                raise ModelError(f"{path} unpacks to over 512 MB, the limit. Use a smaller model.")
            header = json.loads(archive.read("model.json"))
            if header["format"] != _FORMAT:
                raise ValueError("another format")
            if header["version"] > _VERSION:
                raise ModelError(
                    f"{path} has model format {header['version']}, and this release reads up to "
                    f"{_VERSION}. Upgrade facsline."
                )
            if header["scale"] != _SCALE:
                raise ValueError("another scale")
            crop = CropSpec(**{"follows_mouth": False} | header["preprocessing"]["crop"])
            return Model(tuple(header["aus"]), crop, header["origin"], archive.read("network.onnx"))
    except OSError as error:
        raise ModelError(f"Cannot read the model {path}: {error.strerror}. Check it.") from error
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        KeyError,
        RuntimeError,
        TypeError,
        ValueError,
    ) as error:
        raise ModelError(
            f"{path} is damaged or is not a facsline model. Copy it again from its source."
        ) from error
