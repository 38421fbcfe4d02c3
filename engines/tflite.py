"""Rewrites MediaPipe's landmark network as an ONNX graph, which a GPU can run in batches."""

from typing import Any

import numpy as np
import onnx
from ai_edge_litert import schema_py_generated as schema
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

_OPERATOR = schema.BuiltinOperator
_DTYPES = {
    schema.TensorType.FLOAT32: np.float32,
    schema.TensorType.FLOAT16: np.float16,
    schema.TensorType.INT32: np.int32,
}
_CHANNELS_FIRST = [0, 3, 1, 2]


def to_onnx(network: bytes) -> onnx.ModelProto:
    """The same outputs, from (batch, channels, height, width). Knows only that network's layers."""
    model = schema.ModelT.InitFromPackedBuf(network, 0)
    (source,) = model.subgraphs
    shapes = [tensor.shape.tolist() for tensor in source.tensors]
    stored = {
        index: data.view(_DTYPES[tensor.type]).reshape(tensor.shape)
        for index, tensor in enumerate(source.tensors)
        if (data := model.buffers[tensor.buffer].data) is not None
    }
    graph = helper.make_graph([], "landmarks", [], [])
    for layer in source.operators:
        code = model.operatorCodes[layer.opcodeIndex]
        kind, (output,) = max(code.builtinCode, code.deprecatedBuiltinCode), layer.outputs
        if kind == _OPERATOR.DEQUANTIZE:
            stored[output] = stored[layer.inputs[0]].astype(np.float32)
            continue
        weights = [stored[index] for index in layer.inputs if index in stored]
        sizes = (shapes[layer.inputs[0]], shapes[output])
        operator, weights, attributes = _translate(kind, layer.builtinOptions, weights, *sizes)
        names = [f"{output}/{number}" for number in range(len(weights))]
        graph.initializer.extend(map(numpy_helper.from_array, weights, names, strict=True))
        inputs = [str(index) for index in layer.inputs if index not in stored]
        graph.node.append(helper.make_node(operator, inputs + names, [str(output)], **attributes))
    for ends, indices in ((graph.input, source.inputs), (graph.output, source.outputs)):
        for index in indices:
            shape = ["batch", *(shapes[index][axis] for axis in _CHANNELS_FIRST[1:])]
            ends.append(helper.make_tensor_value_info(str(index), TensorProto.FLOAT, shape))
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=10)


def _translate(
    kind: int, options: Any, weights: list[NDArray[Any]], before: list[int], after: list[int]
) -> tuple[str, list[NDArray[Any]], dict[str, Any]]:
    def window(kernel: list[int]) -> dict[str, Any]:
        strides = [options.strideH, options.strideW]
        # Where the padding is odd, TensorFlow puts the extra pixel last.
        total = [
            max((after[i + 1] - 1) * strides[i] + kernel[i] - before[i + 1], 0) for i in (0, 1)
        ]
        pads = [size // 2 for size in total] + [size - size // 2 for size in total]
        return {"kernel_shape": kernel, "strides": strides, "pads": pads}

    match kind:
        case _OPERATOR.CONV_2D | _OPERATOR.DEPTHWISE_CONV_2D:
            dense = kind == _OPERATOR.CONV_2D
            kernel = weights[0].transpose(_CHANNELS_FIRST if dense else (3, 0, 1, 2))
            group = {"group": 1 if dense else before[3]}
            return "Conv", [kernel, weights[1]], window(list(kernel.shape[2:])) | group
        case _OPERATOR.MAX_POOL_2D:
            return "MaxPool", [], window([options.filterHeight, options.filterWidth])
        case _OPERATOR.PRELU:
            return "PRelu", [weights[0].reshape(-1, 1, 1)], {}
        case _OPERATOR.PAD:
            return "Pad", [weights[0][_CHANNELS_FIRST].T.ravel().astype(np.int64)], {}
        case _OPERATOR.ADD:
            return "Add", [], {}
    raise ValueError(f"TensorFlow Lite's operator {kind} is not known")
