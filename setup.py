"""Adds MediaPipe's face networks to the package while it is built.

They come from Google's own wheel, so they stay out of git and run time needs no network. The
`mediapipe` package is not a dependency: recent releases send usage metrics and hold no models.
"""

import hashlib
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py

DOWNLOAD = [
    *("download", "--no-deps", "--only-binary=:all:"),
    *("--python-version", "3.11", "--platform", "manylinux_2_28_x86_64"),
    "mediapipe==0.10.21",
]
SHA256 = {
    "face_detection/face_detection_short_range.tflite": (
        "bbff11cebd1eb27a1e004cae0b0e63ec8c551cbf34a4451148b4908b8db3eca8"
    ),
    "face_detection/face_detection_full_range_sparse.tflite": (
        "2c3728e6da56f21e21a320433396fb06d40d9088f2247c05e5635a688d45dfe1"
    ),
    "face_landmark/face_landmark.tflite": (
        "1055cb9d4a9ca8b8c688902a3a5194311138ba256bcc94e336d8373a5f30c814"
    ),
}


def fetch_networks(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run([sys.executable, "-m", "pip", *DOWNLOAD, "--dest", scratch], check=True)
        with zipfile.ZipFile(next(Path(scratch).glob("*.whl"))) as wheel:
            for name, expected in SHA256.items():
                network = wheel.read(f"mediapipe/modules/{name}")
                if hashlib.sha256(network).hexdigest() != expected:
                    raise RuntimeError(f"{name} has the wrong SHA-256. Check your package index.")
                (folder / Path(name).name).write_bytes(network)


class BuildWithNetworks(build_py):
    def run(self) -> None:
        super().run()
        root = Path(__file__).parent if self.editable_mode else Path(self.build_lib, "facsline")
        fetch_networks(root / "realtime" / "faces" / "networks")


setup(cmdclass={"build_py": BuildWithNetworks})
