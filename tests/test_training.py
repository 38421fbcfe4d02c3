import itertools

import numpy as np
import pytest
import torch
from media import portrait

from facsline.engines import CpuEngine, CropSpec, Model
from facsline.engines.network import SmallNet, export_onnx
from facsline.realtime import Analyzer
from facsline.realtime.align import crop_region
from facsline.realtime.faces import FaceNetworks, Tracker
from facsline.realtime.picture import Picture
from facsline.realtime.sources import Frame
from facsline.train.stills import LabelledFace, fit_stills

SPEC = CropSpec()


@pytest.fixture(scope="module")
def faces():
    """Two people's AU12, beside an output that has no labels."""
    networks, found = FaceNetworks(), []
    for person, (view, level) in itertools.product("ab", [("neutral", 0), ("smile", 3)]):
        picture = Picture.from_rgb(portrait(f"{person}-{view}"))
        ((_, tracked),) = Tracker(networks).track([Frame(0, 0, picture)])
        labels = np.float32([level, np.nan])
        found.append(LabelledFace(picture, crop_region(tracked[0].eyes, SPEC), labels))
    return found


def new_network():
    torch.manual_seed(0)
    return SmallNet(2)


def test_what_is_trained_and_exported_reads_its_labels_through_the_pipeline(tmp_path, faces):
    network = new_network()
    list(fit_stills(network, faces * 160, 64, 8, tmp_path / "checkpoint.pt"))
    model = Model(("AU12", "AU99"), SPEC, {}, export_onnx(network, 64))
    analyzer = Analyzer(engine=CpuEngine(model))
    smiles = [next(analyzer.analyze(portrait(f"b-{view}"))) for view in ("neutral", "smile")]
    assert [result.faces[0].aus["AU12"] for result in smiles] == pytest.approx([0, 3], abs=0.6)


def test_training_resumes_to_the_same_weights(tmp_path, faces):
    straight, resumed = new_network(), new_network()
    list(fit_stills(straight, faces * 64, 64, 3, tmp_path / "straight.pt"))
    next(fit_stills(new_network(), faces * 64, 64, 3, tmp_path / "resumed.pt"))
    epochs = [epoch for epoch, _ in fit_stills(resumed, faces * 64, 64, 3, tmp_path / "resumed.pt")]
    assert epochs == [2, 3]
    torch.testing.assert_close(resumed.state_dict(), straight.state_dict())
