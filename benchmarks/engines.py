"""Times each back end that this machine has, beside eager fp32 torch with channels_last."""

import argparse
import copy
import dataclasses
import itertools
import os
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from facsline.commands.compile import check_faces
from facsline.engines import Crops, Model, ModelSet, load_model, load_models, plain_engine
from facsline.engines.backends import NAMES
from facsline.engines.compiler import compile_engine
from facsline.engines.network import PaperNet, SmallNet, export_onnx
from facsline.facs import EngineError
from facsline.realtime import Analyzer

_ROUNDS, _ROUND_S = 7, 0.4


def twelve_like(model: Model) -> list[nn.Module]:
    """Twelve networks with other weights but a trained one's behaviour: its channels, shuffled."""
    stored = onnx.load_from_string(model.network).graph.initializer
    weights = {each.name: torch.tensor(onnx.numpy_helper.to_array(each)) for each in stored}
    torch.manual_seed(0)
    networks: list[nn.Module] = []
    for _ in range(12):
        network = PaperNet(1)
        network.load_state_dict({name: weights[name] for name in network.state_dict()})
        layers = [layer for layer in network if isinstance(layer, nn.Conv2d)]
        for layer, following in itertools.pairwise(layers):
            order = torch.randperm(layer.out_channels)
            for parameter in layer.parameters():
                parameter.data = parameter.data[order]
            following.weight.data = following.weight.data[:, order].contiguous()
        networks.append(network)
    return networks


def eager(networks: Sequence[nn.Module], device: str) -> Callable[[Sequence[Crops]], Tensor]:
    layout = torch.channels_last
    placed = [copy.deepcopy(n).eval().to(device, memory_format=layout) for n in networks]  # type: ignore[call-overload]

    @torch.inference_mode()
    def infer(faces: Sequence[Crops]) -> Tensor:
        crops = torch.from_numpy(np.array([[*face.values()] for face in faces]))
        crops = crops.to(device, torch.float32).contiguous(memory_format=layout)
        return torch.cat([network(crops) for network in placed], dim=1).cpu()

    return infer


def rates(calls: Sequence[Callable[[], object]]) -> list[float]:
    """Calls a second: the median of several rounds, in which they take turns."""

    def one_round(call: Callable[[], object]) -> float:
        start, count = time.perf_counter(), 0
        while (seconds := time.perf_counter() - start) < _ROUND_S:
            call()
            count += 1
        return count / seconds

    return list(np.median([[*map(one_round, calls)] for _ in range(_ROUNDS)], axis=0))


def report(title: str, models: ModelSet, networks: Sequence[nn.Module], video: Path) -> None:
    tuning, faces = check_faces(models)
    for name in NAMES:
        try:
            compiled = compile_engine(models, name, tuning, faces)
        except EngineError as error:
            print(f"{name}: {error}", file=sys.stderr)
            continue
        engine, analyzer = compiled.engine, Analyzer(engine=compiled.engine)
        start = time.perf_counter()
        whole = sum(1 for _ in analyzer.analyze(video)) / (time.perf_counter() - start)
        peer = eager(networks, "cuda" if engine.on_gpu else "cpu")
        for batch in (1, engine.max_batch):
            runs = (peer, plain_engine(models).infer, engine.infer)
            theirs, plain, ours = batch * np.array(rates([partial(r, faces[:batch]) for r in runs]))
            print(
                f"| {title} | {name}, {engine.precision} | {batch} | {theirs:,.0f} | {plain:,.0f} "
                f"| {ours:,.0f} | {ours / theirs:.1f} | {compiled.deviation} | {whole:.0f} |",
                flush=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paper", type=Path, help="a model from: train --au 12 --from-scratch")
    parser.add_argument("video", type=Path, help="for the rate of the whole pipeline")
    given = parser.parse_args()
    # An engine takes one core, and leaves the others to decoding and tracking.
    torch.set_num_threads(1)
    shipped, (paper,) = load_model(), load_models(given.paper)
    networks = twelve_like(paper)
    twelve = [
        dataclasses.replace(paper, aus=(au,), network=export_onnx(network, paper.crop.size_px))
        for au, network in zip(shipped.aus, networks, strict=False)
    ]
    small = SmallNet(len(shipped.aus))
    print("| Models | Engine | Batch | Eager | Plain | Compiled | Ratio | Error | Pipeline |")
    print("|---" * 9 + "|")
    with tempfile.TemporaryDirectory() as cache:
        os.environ["FACSLINE_CACHE"] = cache
        report("Shipped", ModelSet([shipped]), [small], given.video)
        report("12 paper networks", ModelSet(twelve), networks, given.video)


if __name__ == "__main__":
    main()
