"""Rewrites ONNX graphs, without changing what they compute."""

import itertools
from collections.abc import Sequence

import onnx
import onnxscript.optimizer
from onnx import TensorProto, helper, numpy_helper


def simplified(network: bytes) -> onnx.ModelProto:
    """With constants worked out, and each batch normalisation folded into its convolution."""
    graph: onnx.ModelProto = onnxscript.optimizer.optimize(onnx.load_from_string(network))
    _fold_repeated_channels(graph.graph)
    onnxscript.optimizer.remove_unused_nodes(graph)
    return graph


def _fold_repeated_channels(graph: onnx.GraphProto) -> None:
    """The paper's network gets one grey crop three times, which is a third of the work once."""
    stored = {each.name: each for each in graph.initializer}
    for repeat, layer in itertools.pairwise(list(graph.node)):
        if (repeat.op_type, layer.op_type, repeat.output[0]) == ("Expand", "Conv", layer.input[0]):
            weight = stored[layer.input[1]]
            summed = numpy_helper.to_array(weight).sum(axis=1, keepdims=True)
            weight.CopyFrom(numpy_helper.from_array(summed, weight.name))
            layer.input[0] = repeat.input[0]
            graph.node.remove(repeat)
            graph.ClearField("value_info")


def joined(graphs: Sequence[onnx.ModelProto], inputs: Sequence[int]) -> onnx.ModelProto:
    """One graph with the outputs side by side. Graph i reads the input `crops{inputs[i]}`."""
    whole = helper.make_graph([], "engine", [], [])
    outputs, shared = [], {}
    for number, (graph, index) in enumerate(zip(graphs, inputs, strict=True)):
        part = onnx.compose.add_prefix(graph, f"{number}/").graph
        name = f"crops{index}"
        shared[index] = helper.make_value_info(name, part.input[0].type)
        whole.node.extend([helper.make_node("Identity", [name], [part.input[0].name]), *part.node])
        whole.initializer.extend(part.initializer)
        outputs.append(part.output[0].name)
    whole.input.extend(shared.values())
    whole.node.append(helper.make_node("Concat", outputs, ["outputs"], axis=1))
    whole.output.append(helper.make_tensor_value_info("outputs", TensorProto.FLOAT, [None, None]))
    return helper.make_model(
        whole, opset_imports=graphs[0].opset_import, ir_version=graphs[0].ir_version
    )
