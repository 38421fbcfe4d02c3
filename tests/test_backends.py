"""One contract for every back end.

The GPU cases skip without a GPU, unless FACSLINE_TEST_GPU names them, as in "cuda,tensorrt".
"cuda-on-cpu" runs all of the CUDA back end but the device: its streams and graphs are imitated.
"""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from media import portrait, scene
from networks import faces_for, mixed_models
from support import all_aus
from torch.utils._python_dispatch import TorchDispatchMode

from facsline.engines import choose_engine, plain_engine
from facsline.engines.backends import gpu, open_backend
from facsline.engines.backends.torch_graph import Ensemble
from facsline.engines.check import Deviation
from facsline.engines.compiler import compile_engine
from facsline.engines.graphs import simplified
from facsline.facs import EngineError
from facsline.realtime import Analyzer
from facsline.realtime.sources import as_source


class ImitatedGraph(TorchDispatchMode):
    """Like a CUDA graph, it repeats the recorded operations on the same memory, and no Python."""

    def __init__(self):
        super().__init__()
        self.calls = []

    def __torch_dispatch__(self, function, types, arguments=(), options=None):
        result = function(*arguments, **options or {})
        if not function.is_view:
            self.calls.append((function, arguments, options or {}, result))
        return result

    def replay(self):
        for function, arguments, options, result in self.calls:
            again = function(*arguments, **options)
            pairs = zip(result, again, strict=True) if type(result) is tuple else [(result, again)]
            for old, new in pairs:
                old.copy_(new)


def convolve_as_a_gpu(x, weight, bias, *options):
    """It sums in fp32 and rounds the result. torch's own fp16 on a CPU is fifty times slower."""
    assert x.dtype == weight.dtype
    bias = None if bias is None else bias.float()
    return torch.conv2d(x.float(), weight.float(), bias, *options).to(x.dtype)


@contextmanager
def imitated_gpu():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(gpu, "DEVICE", torch.device("cpu"))
        patch.setattr("facsline.engines.backends.cuda.MAX_BATCH", 16)
        patch.setattr("facsline.engines.backends.cuda.environment", lambda: {"device": "none"})
        patch.setattr(torch.Tensor, "pin_memory", lambda tensor: tensor.clone())
        patch.setattr(torch.nn.functional, "conv2d", convolve_as_a_gpu)
        patch.setattr(torch.cuda, "Stream", lambda _: SimpleNamespace(synchronize=lambda: None))
        patch.setattr(torch.cuda, "stream", nullcontext)
        patch.setattr(torch.cuda, "CUDAGraph", ImitatedGraph)
        patch.setattr(torch.cuda, "graph", lambda graph, stream, capture_error_mode: graph)
        yield


@pytest.fixture(scope="module")
def faces():
    return faces_for(mixed_models(), 160)


@pytest.fixture(scope="module", params=["plain", "cpu", "cuda-on-cpu", "cuda", "tensorrt"])
def engine(request, tmp_path_factory, faces):
    """Compiled, and then loaded from the cache, as `process` would."""
    name, imitated, _ = request.param.partition("-on-cpu")
    with imitated_gpu() if imitated else nullcontext(), pytest.MonkeyPatch.context() as patch:
        patch.setenv("FACSLINE_CACHE", str(tmp_path_factory.mktemp("cache")))
        if name != "plain":
            try:
                open_backend(name)
            except EngineError as error:
                demanded = name in os.environ.get("FACSLINE_TEST_GPU", "").split(",")
                (pytest.fail if demanded else pytest.skip)(str(error))
            compile_engine(mixed_models(), name, faces[:90], faces[90:])
        engine = choose_engine(mixed_models())
        assert engine.backend == name.replace("plain", "cpu")
        yield engine


def test_every_au_is_read_as_the_fp32_models_read_it(engine, faces):
    expected = plain_engine(engine.models).infer(faces[90:])
    assert expected.std(axis=0).min() > 0.001
    assert Deviation.between(engine.infer(faces[90:]), expected).passes()


def test_a_face_reads_the_same_in_any_batch(engine, faces):
    alone = np.concatenate([engine.infer([face]) for face in faces[:7]])
    # A GPU picks its kernels by the size of the batch, and they round differently.
    tolerance = 0.02 if engine.on_gpu else 0
    for size in (2, 7, engine.max_batch + 5):
        batch = [faces[index % 7] for index in range(size)][::-1]
        assert np.abs(engine.infer(batch)[::-1][:7] - alone[:size]).max() <= tolerance


def test_no_face_and_a_blank_one_are_no_error(engine, faces):
    assert engine.infer([]).shape == (0, len(engine.models.aus))
    blank = [{s: np.full_like(crop, level) for s, crop in faces[0].items()} for level in (0, 255)]
    stripes = {
        spec: (crop * 0 + np.arange(len(crop)) % 2 * 255).astype(np.uint8)
        for spec, crop in faces[0].items()
    }
    assert np.isfinite(engine.infer([*blank, stripes])).all()


def test_threads_may_share_it_and_keep_their_results(engine, faces):
    batches = [faces[start : start + 3] for start in range(0, 24, 3)]
    in_turn = [engine.infer(batch) for batch in batches]
    with ThreadPoolExecutor(4) as pool:
        assert np.array_equal(list(pool.map(engine.infer, batches)), in_turn)


def test_the_pipeline_gives_the_same_curves_for_several_faces_and_sources(engine):
    pair = [scene(("a-smile", 150 + i, 180, 99), ("b-neutral", 450, 160, 80)) for i in range(6)]
    clips = {"pair": pair, "one": [portrait("c-smile")] * 6}
    plain, analyzer = Analyzer(engine=plain_engine(engine.models)), Analyzer(engine=engine)
    series = [analyzer.series(as_source(frames)) for frames in clips.values()]
    for name, each in zip(clips, series, strict=True):
        each.source.name = name
    results = list(analyzer.run(series))
    for name, frames in clips.items():
        errors = all_aus(r for r in results if r.source == name) - all_aus(plain.analyze(frames))
        assert np.abs(errors).mean() < 0.02
        assert np.abs(errors).max() < 0.15


def test_networks_of_one_shape_are_fused():
    models = mixed_models()
    graphs = [simplified(part.model.network) for part in models.parts]
    fused, apart = (Ensemble(graphs, models, fuse) for fuse in (True, False))
    assert (len(fused.networks), len(apart.networks)) == (4, 6)
