import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from media import DATA

from facsline.engines import DEFAULT_MODEL, CropSpec, ModelRunner, load_model, save_model
from facsline.facs import AU_NAMES, ModelError

MODEL = load_model()
ENGINE = ModelRunner(MODEL)


def rewrite(path, **changes):
    with zipfile.ZipFile(DEFAULT_MODEL) as old, zipfile.ZipFile(path, "w") as new:
        new.writestr("model.json", json.dumps(json.loads(old.read("model.json")) | changes))
        new.writestr("network.onnx", old.read("network.onnx"))
    return path


def test_the_shipped_model_is_small_and_describes_itself():
    assert DEFAULT_MODEL.stat().st_size < 5_000_000
    with zipfile.ZipFile(DEFAULT_MODEL) as archive:
        assert archive.namelist() == ["model.json", "network.onnx"]
        header = json.loads(archive.read("model.json"))
    assert header["aus"] == list(AU_NAMES)
    assert header["scale"] == {"kind": "intensity", "min": 0, "max": 5}
    assert header["preprocessing"]["crop"]["size_px"] == 64
    assert "FairFace" in header["origin"]["data"]
    assert b"site-packages" not in MODEL.network


def test_a_model_survives_saving_under_any_name(tmp_path):
    save_model(MODEL, tmp_path / "modèle 顔.facsmodel")
    assert load_model(tmp_path / "modèle 顔.facsmodel") == MODEL


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"version": 3}, "Upgrade facsline"),
        ({"format": "other"}, "not a facsline model"),
        ({"aus": ["=1+1"]}, "not a facsline model"),
        ({"scale": {"kind": "probability", "min": 0, "max": 1}}, "not a facsline model"),
        ({"aus": ["AU12"]}, "one number for each AU"),
    ],
)
def test_a_header_that_does_not_fit_is_refused(tmp_path, changes, words):
    with pytest.raises(ModelError, match=words):
        ModelRunner(load_model(rewrite(tmp_path / "m", **changes)))


def test_a_network_that_does_not_run_is_refused():
    with pytest.raises(ModelError, match="cannot be run"):
        ModelRunner(replace(MODEL, network=b"not a graph"))


@given(at=st.integers(-300, 1500) | st.integers(0, 1_000_000), cut=st.booleans())
def test_a_damaged_file_is_refused_or_reads_the_same(tmp_path_factory, at, cut):
    data = bytearray(DEFAULT_MODEL.read_bytes())
    data[at] ^= 0xFF
    path = tmp_path_factory.getbasetemp() / "damaged.facsmodel"
    path.write_bytes(data[:at] if cut else data)
    try:
        assert load_model(path) == MODEL
    except ModelError as error:
        assert str(path) in str(error)


@given(seed=st.integers(0, 2**32), faces=st.integers(2, 20))
def test_a_face_reads_the_same_in_any_batch(seed, faces):
    crops = np.random.default_rng(seed).integers(0, 256, (faces, 64, 64), np.uint8)
    alone = np.concatenate([ENGINE.infer(crop[None]) for crop in crops])
    assert np.array_equal(ENGINE.infer(crops), alone)


def test_a_file_of_format_1_opens_whole():
    model = load_model(DATA / "format-1.facsmodel")
    assert (model.aus, model.crop) == (("AU12", "AU28"), CropSpec(64, 26, 20, follows_mouth=False))
    assert model.origin == {"method": "mean grey level times 0.01 and 0.02"}
    grey = np.full((1, 64, 64), 100, np.uint8)
    assert ModelRunner(model).infer(grey)[0] == pytest.approx([1, 2])
    assert model.sha256.startswith("b05185a60e2571e5")


def test_a_file_of_format_2_opens_whole():
    model = load_model(DATA / "format-2.facsmodel")
    assert model == replace(
        load_model(DATA / "format-1.facsmodel"), crop=CropSpec(64, 25, 20, True)
    )
