"""Quantises as many of a network's convolutions as its accuracy allows."""

import copy
import itertools
import logging
import tempfile
from collections.abc import Iterator
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import onnx
from numpy.typing import NDArray
from onnxruntime import quantization

from ..check import Deviation
from ..plain import as_input, open_session

_MARGIN = 0.8
"""Of the check's limits. A study has many more faces than the check, so its worst is worse."""
_HEADROOM = 2.0
"""Real faces drive a layer up to twice as far as rendered ones, and a clipped value is wrong."""
_BATCH = 16


def quantised(graph: onnx.ModelProto, crops: NDArray[np.uint8]) -> onnx.ModelProto | None:
    """None if every form of it strays too far on `crops`.

    The first and last convolutions stay in fp32: they cost little, and rounding hurts them most.
    """
    layers = [index for index, node in enumerate(graph.graph.node) if node.op_type == "Conv"]
    for start in layers[1:-1][:2]:
        ordered = _rectified_first(graph, start)
        names = [node.name for node in ordered.graph.node[start : layers[-1]]]
        expected, ranges = _read(graph, crops), _ranges(ordered, crops)
        # Without VNNI instructions, sums of 8-bit products overflow. Those of 7 bits do not.
        for seven_bits in (False, True):
            small = _quantise(ordered, names, ranges, crops, seven_bits)
            if Deviation.between(_read(small, crops), expected).passes(_MARGIN):
                return small
    return None


def _rectified_first(graph: onnx.ModelProto, start: int) -> onnx.ModelProto:
    """A ReLU before its pooling merges into the convolution, and the pooling stays in int8."""
    graph = copy.deepcopy(graph)
    for pool, relu in itertools.pairwise(graph.graph.node[start:]):
        if (pool.op_type, relu.op_type, pool.output[0]) == ("MaxPool", "Relu", relu.input[0]):
            pool.op_type, relu.op_type = relu.op_type, pool.op_type
            relu.attribute.extend(pool.attribute)
            pool.ClearField("attribute")
    graph.graph.ClearField("value_info")
    return graph


def _ranges(graph: onnx.ModelProto, crops: NDArray[np.uint8]) -> dict[str, float]:
    """The largest value of each layer that is never negative, with headroom."""
    names = [n.output[0] for n in graph.graph.node if n.op_type in ("Relu", "MaxPool")]
    opened = copy.deepcopy(graph)
    opened.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    session = open_session(opened.SerializeToString())
    tops = [[layer.max() for layer in session.run(names, feed)] for feed in _feeds(crops)]
    return dict(zip(names, _HEADROOM * np.max(tops, axis=0), strict=True))


def _quantise(
    graph: onnx.ModelProto,
    names: list[str],
    ranges: dict[str, float],
    crops: NDArray[np.uint8],
    seven_bits: bool,
) -> onnx.ModelProto:
    # The quantiser must see some input, though `ranges` overrules what it measures.
    feeds = _feeds(crops[:_BATCH])
    overrides = {name: [{"rmin": np.float32(0), "rmax": top}] for name, top in ranges.items()}
    # The quantiser logs advice to the root logger, on steps that `simplified` has taken.
    logging.disable(logging.WARNING)
    try:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "int8.onnx")
            quantization.quantize_static(
                copy.deepcopy(graph),
                path,
                SimpleNamespace(get_next=lambda: next(feeds, None)),
                nodes_to_quantize=names,
                per_channel=True,
                reduce_range=seven_bits,
                activation_type=quantization.QuantType.QUInt8,
                calibration_providers=["CPUExecutionProvider"],
                extra_options={"TensorQuantOverrides": overrides},
            )
            return onnx.load(path)
    finally:
        logging.disable(logging.NOTSET)


def _feeds(crops: NDArray[np.uint8]) -> Iterator[dict[str, NDArray[np.float32]]]:
    return ({"crops": as_input(crops[i : i + _BATCH])} for i in range(0, len(crops), _BATCH))


def _read(graph: onnx.ModelProto, crops: NDArray[np.uint8]) -> NDArray[np.float32]:
    session = open_session(graph.SerializeToString())
    return np.concatenate([session.run(None, feed)[0] for feed in _feeds(crops)])
