"""`compile`, `doctor`, and the engines that `process` and `live` pick up."""

import json
import re
import shutil
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from media import DATA
from networks import faces_for, mixed_models
from support import all_aus, assert_refused, run_cli

from facsline.engines import ModelSet, choose_engine, load_model, plain_engine, save_model
from facsline.engines.backends import Built, cpu
from facsline.engines.check import Deviation
from facsline.engines.compiler import compile_engine
from facsline.facs import EngineError
from facsline.realtime import Analyzer
from facsline.realtime.sources import camera

SHIPPED = ModelSet.load()


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("compiled")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FACSLINE_CACHE", str(folder))
        return folder, run_cli("compile", "--backend", "cpu")


@pytest.fixture
def engine_file(compiled, tmp_path, monkeypatch):
    shutil.copytree(compiled[0], tmp_path / "cache")
    monkeypatch.setenv("FACSLINE_CACHE", str(tmp_path / "cache"))
    (path,) = tmp_path.glob("cache/engines/*")
    return path


def made_by(path):
    return json.loads(path.with_suffix(".csv.json").read_text())


def test_compile_prints_the_error_and_the_speeds(compiled):
    _, done = compiled
    assert (done.returncode, done.stderr) == (0, "")
    mean, worst = re.search(r"mean ([\d.]+), worst ([\d.]+)", done.stdout).groups()
    assert float(mean) < 0.02
    assert float(worst) < 0.15
    assert re.search(r"Faces a second: [\d,]+ before, [\d,]+ after", done.stdout)


@pytest.mark.parametrize("command", [["process"], ["live", "--source"]])
def test_a_matching_engine_is_used_and_named(facsline, engine_file, clip, tmp_path, command):
    done = facsline(*command, clip, "--out", "a.csv")
    assert "on cpu (fp32, compiled)" in done.stdout
    assert made_by(tmp_path / "a.csv")["engine"]["sha256"] == Analyzer().engine.sha256
    done = facsline(*command, clip, "--out", "b.csv", "--backend", "plain")
    assert "on cpu (fp32, not compiled)" in done.stdout
    assert made_by(tmp_path / "b.csv")["engine"] == {"precision": "fp32", "sha256": None}


def test_int8_is_taken_where_it_passes_and_holds_on_real_faces(shared_data, engine_file):
    models = ModelSet([part.model for part in mixed_models().parts if part.aus == ("AU31",)])
    faces = faces_for(models, 200)
    engine = compile_engine(models, "cpu", faces[:100], faces[100:]).engine
    assert engine.precision == "int8"
    video = shared_data / "clips" / "expressions.mp4"
    curves = [
        all_aus(islice(Analyzer(smooth=False, engine=each).analyze(video), 200))
        for each in (engine, plain_engine(models))
    ]
    assert curves[1].std() > 0.02
    assert Deviation.between(*curves).passes()


def test_other_models_do_not_get_it(engine_file, tmp_path):
    own = replace(load_model(DATA / "format-1.facsmodel"), aus=("AU12", "AU23"))
    save_model(own, tmp_path / "own.facsmodel")
    assert Analyzer(model=tmp_path / "own.facsmodel").engine.sha256 is None
    other = ModelSet.load(tmp_path / "own.facsmodel")
    name = engine_file.name.replace(SHIPPED.sha256[:16], other.sha256[:16])
    engine_file.rename(engine_file.with_name(name))
    assert choose_engine(other).sha256 is None


def test_a_stale_engine_is_passed_over_with_the_remedy(facsline, engine_file, clip, monkeypatch):
    monkeypatch.setattr(cpu.onnxruntime, "__version__", "0.0")
    done = facsline("process", clip, "--out", "a.csv")
    assert done.returncode == 0
    assert "not compiled" in done.stdout
    assert re.search("other library versions.*facsline compile", done.stderr)


def test_a_damaged_engine_is_never_used(engine_file):
    whole = engine_file.read_bytes()

    @given(st.integers(0, len(whole) - 1), st.booleans())
    def check(place, cut):
        rest = b"" if cut else bytes([whole[place] ^ 1]) + whole[place + 1 :]
        engine_file.write_bytes(whole[:place] + rest)
        reasons = []
        assert choose_engine(SHIPPED, "cpu", reasons.append).sha256 is None
        assert "is damaged" in reasons[0]

    check()


def test_an_engine_whose_values_have_changed_is_not_used(engine_file, monkeypatch):
    load = cpu.load
    monkeypatch.setattr(cpu, "load", lambda *given: lambda batch: load(*given)(batch) + 0.3)
    (reason,) = Analyzer().passed_over
    assert "no longer gives" in reason


@pytest.mark.parametrize("fault", [0.03, np.nan])
def test_an_engine_that_fails_the_check_is_discarded(engine_file, monkeypatch, fault):
    before, load, faces = engine_file.read_bytes(), cpu.load, faces_for(SHIPPED, 70)
    graph = before[32:].partition(b"\n")[2]
    one_au = np.float32([fault, *[0] * 18])
    monkeypatch.setattr(cpu, "build", lambda *_: [Built("int8", graph)])
    monkeypatch.setattr(cpu, "load", lambda *given: lambda batch: load(*given)(batch) + one_au)
    discarded = []
    with pytest.raises(EngineError, match="No cpu engine is within"):
        compile_engine(SHIPPED, "cpu", faces, faces, discarded.append)
    assert len(discarded) == 1
    assert [path.read_bytes() for path in engine_file.parent.iterdir()] == [before]


@pytest.mark.parametrize(("backend", "words"), [("tensorrt", "pip install"), ("cuda", "Install")])
@pytest.mark.parametrize("command", [["compile"], ["process", "a.mp4", "--out", "a.csv"], ["live"]])
def test_a_missing_back_end_is_an_error(facsline, monkeypatch, command, backend, words):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(
        "facsline.engines.backends.find_spec", lambda package: package != "torch_tensorrt"
    )
    assert_refused(facsline(*command, "--backend", backend), words)


def test_doctor_lists_what_is_here_and_the_next_step(facsline, engine_file, tmp_path, monkeypatch):
    for number, index in enumerate([0, 1, 0]):
        (node := tmp_path / "devices" / f"video{number}").mkdir(parents=True)
        (node / "name").write_text("Some Webcam\n")
        (node / "index").write_text(f"{index}\n")
    monkeypatch.setattr(camera, "_LINUX_DEVICES", tmp_path / "devices")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    report = facsline("doctor").stdout
    assert re.findall(r"--camera (\d): Some Webcam", report) == ["0", "2"]
    assert re.search(r"onnxruntime \d.*cuda: not available.*cpu: available", report, re.S)
    assert report.endswith("In use: cpu (fp32, compiled)\nNext: facsline live --camera 0\n")
    engine_file.unlink()
    assert facsline("doctor").stdout.endswith("Next: facsline compile\n")
