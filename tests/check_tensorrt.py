"""The TensorRT back end, as far as it goes without a GPU. `.ci/tensorrt` runs this file."""

from types import SimpleNamespace

import pytest
import torch
from networks import mixed_models

from facsline.engines import ModelSet
from facsline.engines.backends import gpu
from facsline.engines.graphs import joined, simplified

pytestmark = pytest.mark.parametrize(
    "models", [ModelSet.load(), mixed_models()], ids=["shipped", "mixed"]
)


@pytest.fixture
def backend(monkeypatch):
    device = SimpleNamespace(major=8, minor=9, name="none", total_memory=2**33)
    monkeypatch.setattr(torch.cuda, "current_device", lambda: 0)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda *_: (8, 9))
    monkeypatch.setattr(torch.cuda, "get_device_properties", lambda *_: device)
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda *_: (2**33, 2**33))
    monkeypatch.setattr(torch._C, "_CudaDeviceProperties", SimpleNamespace, raising=False)
    monkeypatch.setattr(gpu, "DEVICE", torch.device("cpu"))
    from facsline.engines.backends import tensorrt

    for module in ("_tracer", "_compiler"):
        monkeypatch.setattr(f"torch_tensorrt.dynamo.{module}.to_torch_device", lambda _: gpu.DEVICE)

    return tensorrt


def test_tensorrt_builds_an_engine_from_the_onnx_graph(models):
    import tensorrt_rtx as trt

    graphs = [simplified(part.model.network) for part in models.parts]
    graph = joined(graphs, [part.crop_index for part in models.parts])
    logger = trt.Logger(trt.Logger.ERROR)
    builder = trt.Builder(logger)
    network = builder.create_network()
    parser = trt.OnnxParser(network, logger)
    assert parser.parse(graph.SerializeToString()), parser.get_error(0)
    profile, config = builder.create_optimization_profile(), builder.create_builder_config()
    for index, spec in enumerate(models.specs):
        shapes = [(batch, 1, spec.size_px, spec.size_px) for batch in (1, 16, gpu.MAX_BATCH)]
        profile.set_shape(f"crops{index}", *shapes)
    config.add_optimization_profile(profile)
    engine = builder.build_serialized_network(network, config)
    assert engine.nbytes > sum(len(part.model.network) for part in models.parts) / 2


def test_torch_tensorrt_puts_the_whole_fp16_graph_in_one_engine(models, backend):
    converted = backend.convert(models, dryrun=True)
    ((name, part),) = converted.named_children()
    assert name.startswith("_run_on_acc")
    assert [node.op for node in converted.graph.nodes] == ["placeholder", "call_module", "output"]
    convolutions = [node for node in part.graph.nodes if "convolution" in str(node.target)]
    assert {node.meta["val"].dtype for node in convolutions} == {torch.float16}
    assert all(isinstance(node.meta["val"].shape[0], torch.SymInt) for node in convolutions)


def test_torch_tensorrt_converts_every_layer_and_tensorrt_builds_the_result(
    models, backend, monkeypatch
):
    import tensorrt_rtx as trt

    class BuiltError(Exception):
        pass

    def load(runtime, engine):
        """The first step that needs a GPU."""
        raise BuiltError(engine.nbytes)

    batches, set_shape = [], trt.IOptimizationProfile.set_shape

    def watched(profile, name, *shapes):
        batches.append([shape[0] for shape in shapes])
        set_shape(profile, name, *shapes)

    monkeypatch.setattr(trt.IOptimizationProfile, "set_shape", watched)
    monkeypatch.setattr(trt.Runtime, "deserialize_cuda_engine", load)
    with pytest.raises(BuiltError) as built:
        backend.convert(models, target_compute_capabilities=[(8, 9)])
    assert batches == [[1, 16, gpu.MAX_BATCH]]
    assert built.value.args[0] > sum(len(part.model.network) for part in models.parts) / 4
