"""`--model`: a user's models beside the shipped one."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from media import DATA
from support import all_aus, assert_refused, curve, read_rows

from facsline.engines import ModelSet, load_model, plain_engine, save_model
from facsline.facs import AU_NAMES
from facsline.realtime import Analyzer, analyze

OWN = replace(load_model(DATA / "format-1.facsmodel"), aus=("AU12", "AU23"))
"""AU12 and AU23, from another crop than the shipped model's."""


@pytest.fixture
def models(tmp_path):
    (tmp_path / "models").mkdir()
    save_model(OWN, tmp_path / "models" / "own.facsmodel")
    (tmp_path / "models" / "._own.facsmodel").write_text("what a Mac leaves")
    return tmp_path / "models"


def test_own_aus_replace_or_add_and_the_rest_stay_as_shipped(models, clip, read):
    mixed = list(analyze(clip, smooth=False, model=models))
    own = list(Analyzer(smooth=False, engine=plain_engine(ModelSet([OWN]))).analyze(clip))
    shipped = read(clip)
    assert list(mixed[0].faces[0].aus) == sorted([*AU_NAMES, "AU23"])
    for au in mixed[0].faces[0].aus:
        assert np.array_equal(curve(mixed, au), curve(own if au in OWN.aus else shipped, au))
    from_file = analyze(clip, smooth=False, model=models / "own.facsmodel")
    assert np.array_equal(all_aus(from_file), all_aus(mixed))


@pytest.mark.parametrize("command", [["process"], ["live", "--source"]])
def test_the_commands_take_a_model_and_record_which_read_what(
    facsline, models, clip, tmp_path, command
):
    assert facsline(*command, clip, "--out", "a.csv", "--model", models).returncode == 0
    assert all(float(row["AU23"]) > 1 for row in read_rows(tmp_path / "a.csv"))
    model = json.loads((tmp_path / "a.csv.json").read_text())["model"]
    shipped = [au for au in AU_NAMES if au != "AU12"]
    assert model["parts"] == [
        {"sha256": load_model().sha256, "aus": shipped},
        {"sha256": OWN.sha256, "aus": ["AU12", "AU23"]},
    ]
    assert model["sha256"] not in (OWN.sha256, load_model().sha256)


def test_a_folder_that_cannot_be_used_is_refused(facsline, models, clip, tmp_path):
    def process(model):
        return facsline("process", clip, "--out", "a.csv", "--model", model)

    assert_refused(process("nowhere"), "Cannot read the model nowhere")
    save_model(replace(OWN, aus=("AU12", "AU04")), models / "second.facsmodel")
    assert_refused(process(models), "both read AU12")
    shutil.copy(clip, models / "second.facsmodel")
    assert_refused(process(models), "second.facsmodel is damaged")
    assert_refused(process(tmp_path), "holds no .facsmodel file")
    assert not (tmp_path / "a.csv").exists()
