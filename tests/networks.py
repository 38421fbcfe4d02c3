"""Model sets and faces for the tests of engines."""

from dataclasses import replace
from functools import cache

import torch
from media import DATA

from facsline.engines import CropSpec, Model, ModelSet, load_model
from facsline.engines.check import varied
from facsline.engines.network import PaperNet, export_onnx, with_outputs
from facsline.realtime.faces import FaceNetworks
from facsline.realtime.measure import measure_frames
from facsline.realtime.sources import as_source


@cache
def mixed_models():
    """The shipped model, and each kind that a user may hold. Two pairs have the same shape."""
    torch.manual_seed(0)
    shipped = load_model()
    papers = [PaperNet(1), PaperNet(1)]
    for paper in papers:
        paper[-2].weight.data *= 12
        paper[-2].bias.data += 2
    tuned = [with_outputs(shipped.network, [output]) for output in (8, 15)]
    tuned[1][4].weight.data *= 1.1
    networks = {"AU31": papers[0], "AU04": tuned[0], "AU32": papers[1], "AU23": tuned[1]}
    own = [Model((au,), CropSpec(), {}, export_onnx(n, 64)) for au, n in networks.items()]
    old = replace(load_model(DATA / "format-1.facsmodel"), aus=("AU12", "AU33"))
    return ModelSet([shipped, *own, old])


def faces_for(models, count):
    networks, faces = FaceNetworks(), []
    for photo in sorted(DATA.glob("*.jpg")):
        frames = as_source(photo).frames(None)
        for _, found in measure_frames(frames, networks, models.specs, ()):
            faces += [crops for _, crops in found if crops]
    return varied(faces, count)
