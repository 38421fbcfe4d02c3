"""Rebuilds the shipped model. Each stage is kept in WORK, so it goes on after a kill.

python -m recipes.default_model DATA MEDIAPIPE_PYTHON WORK
"""

import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
import torch
from sklearn.preprocessing import scale

from facsline.engines import DEFAULT_MODEL, CropSpec, Model, save_model
from facsline.engines.network import SmallNet, export_onnx
from facsline.facs import AU_NAMES
from facsline.facs.files import replacing

from .anchors import anchored
from .episodes import Episodes, move_photos, render_heads
from .fit import fit
from .objective import Mix, Objective
from .photos import Photos, cut_photos
from .puppet.ict import IctHead
from .sequences import SAMPLE_HEADS
from .side_light import side_lights
from .variation import Variation
from .weak_labels import WeakLabels, weak_labels

_MOVED_PHOTOS, _EPISODES_A_HEAD = 40_000, 80
_HELD_OUT_EVERY = 12
_HINT_MEAN = 4
"""Hints pass through the network's soft zero too, so they are kept clear of it."""
_ORIGIN = {
    "method": "model-labelled photos, and generated valley-to-peak sequences with KBSS losses",
    "data": "FairFace train (CC BY 4.0); VALID heads (MIT); ICT-FaceKit shapes (MIT)",
    "recipe": "recipes/default_model.py",
    "licence": "Apache-2.0",
    "validation": "not validated against FACS coders",
}


def _kept[T](path: Path, kind: type[T], make: Callable[[], T]) -> T:
    """A dataclass of arrays, made now unless it is at `path`."""
    if not path.exists():
        print(f"making {path}", flush=True)
        with replacing(path) as partial, partial.open("wb") as file:
            np.savez(file, **vars(make()))
    return kind(**np.load(path))


def _score_and_cut(data: Path, mediapipe_python: str, work: Path) -> Photos:
    scores = work / "blendshapes.npz"
    subprocess.run([mediapipe_python, "-m", "recipes.blendshapes", data, scores], check=True)
    return cut_photos(data, scores)


def rebuild(data: Path, mediapipe_python: str, work: Path) -> None:
    cv2.setNumThreads(0)
    torch.manual_seed(0)
    work.mkdir(parents=True, exist_ok=True)
    photos = _kept(
        work / "photos.npz", Photos, lambda: _score_and_cut(data, mediapipe_python, work)
    )
    labels = _kept(work / "labels.npz", WeakLabels, lambda: weak_labels(photos))
    held_out = np.arange(len(photos.names)) % _HELD_OUT_EVERY == 0
    targets = np.where(held_out[:, None], np.nan, labels.targets)
    heads = [f for f in sorted(data.glob("valid-heads/*.npz")) if f.stem not in SAMPLE_HEADS]
    episodes = [
        _kept(
            work / "moved.npz", Episodes, lambda: move_photos(data, photos, targets, _MOVED_PHOTOS)
        ),
        _kept(work / "heads.npz", Episodes, lambda: render_heads(heads, _EPISODES_A_HEAD)),
    ]
    # Extra outputs learn these. They teach the features much faster than sparse labels do.
    hints = scale(np.c_[np.sqrt(photos.scores), labels.opinion].astype(np.float64))
    hints = (hints.clip(-_HINT_MEAN, 6) + _HINT_MEAN).astype(np.float32)
    network = SmallNet(len(AU_NAMES) + hints.shape[1])
    *_, biases = network.parameters()
    biases.data = torch.tensor([-0.5] * len(AU_NAMES) + [_HINT_MEAN] * hints.shape[1])
    spec = CropSpec()
    vary = Variation(side_lights(IctHead(data), spec, 1000))
    objective = Objective(network, photos.crops, targets, hints, episodes, vary, Mix())
    fit(network, objective, work / "checkpoint.pt")
    shipped = anchored(network, photos.crops[held_out], labels.coded[held_out])
    graph = export_onnx(shipped, spec.size_px)
    save_model(Model(tuple(AU_NAMES), spec, _ORIGIN, graph), DEFAULT_MODEL)


if __name__ == "__main__":
    rebuild(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
