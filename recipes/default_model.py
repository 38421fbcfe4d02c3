"""Trains the shipped model. Run it again after a kill, and it goes on from its checkpoint.

python -m recipes.default_model DATA WORK
"""

import sys
from pathlib import Path

import cv2
import torch

from facsline.engines import DEFAULT_MODEL, CropSpec, Model, save_model
from facsline.engines.network import SmallNet, export_onnx
from facsline.facs import AU_NAMES
from facsline.train.stills import fit_stills

from .dataset import fairface_faces

_EPOCHS = 40
_ORIGIN = {
    "method": "supervised on weak labels from MediaPipe's blendshapes, and warps for AU04 and AU09",
    "data": "FairFace train (CC BY 4.0); ICT-FaceKit expression shapes (MIT)",
    "recipe": "recipes/default_model.py",
    "licence": "Apache-2.0",
    "validation": "not validated against FACS coders",
}


def train(data: Path, work: Path) -> None:
    cv2.setNumThreads(0)
    torch.manual_seed(0)
    spec = CropSpec()
    faces = list(fairface_faces(data, work / "blendshapes-train.npz", spec))
    print(f"{len(faces)} faces", flush=True)
    network = SmallNet(len(AU_NAMES))
    for epoch, loss in fit_stills(network, faces, spec.size_px, _EPOCHS, work / "checkpoint.pt"):
        print(f"epoch {epoch} of {_EPOCHS}: loss {loss:.4f}", flush=True)
    graph = export_onnx(network, spec.size_px)
    save_model(Model(tuple(AU_NAMES), spec, _ORIGIN, graph), DEFAULT_MODEL)


if __name__ == "__main__":
    train(Path(sys.argv[1]), Path(sys.argv[2]))
