"""Runs ONNX graphs in torch, so that a GPU can run any stored model, whichever release made it."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
import torch
from torch import Tensor, nn
from torch.nn import functional

from ...facs import EngineError
from ..model_set import ModelSet


def _convolve(x: Tensor, weight: Tensor, bias: Tensor | None = None, **given: Any) -> Tensor:
    top, left, bottom, right = given.get("pads", (0, 0, 0, 0))
    x = x.to(weight.dtype)
    if (top, left) != (bottom, right):
        x, top, left = functional.pad(x, (left, right, top, bottom)), 0, 0
    steps, spacing = given.get("strides", 1), given.get("dilations", 1)
    return functional.conv2d(x, weight, bias, steps, (top, left), spacing, given.get("group", 1))


def _pool(pool: Callable[..., Tensor]) -> Callable[..., Tensor]:
    return lambda x, kernel_shape, strides, pads, **_: pool(x, kernel_shape, strides, pads[:2])


def _pad(x: Tensor, pads: list[int], **_: object) -> Tensor:
    pairs = [(pads[axis], pads[axis + x.ndim]) for axis in reversed(range(1, x.ndim))]
    return functional.pad(x, [side for pair in pairs for side in pair])


def _slice(x: Tensor, *bounds: list[int]) -> Tensor:
    for start, end, axis, step in zip(*bounds, strict=True):
        x = x[(slice(None),) * axis + (slice(start, end, step),)]
    return x


def _normalise(x: Tensor, scale: Tensor, bias: Tensor, epsilon: float) -> Tensor:
    x = x - x.mean((2, 3), keepdim=True)
    x = x * ((x * x).mean((2, 3), keepdim=True) + epsilon).rsqrt()
    return x * scale[:, None, None] + bias[:, None, None]


_OPERATORS: dict[str, Callable[..., Tensor]] = {
    "Add": torch.add,
    "AveragePool": _pool(functional.avg_pool2d),
    "Conv": _convolve,
    "Div": torch.div,
    "Greater": torch.gt,
    "InstanceNormalization": _normalise,
    "MatMul": torch.matmul,
    "MaxPool": _pool(functional.max_pool2d),
    "Mul": torch.mul,
    "PRelu": lambda x, slope: functional.prelu(x, slope.flatten()),
    "Pad": _pad,
    # Only a network's last layer is reshaped, and what follows it needs fp32's finer steps.
    "Reshape": lambda x, shape, **_: x.reshape(shape).float(),
    "Relu": torch.relu,
    "Slice": _slice,
    "Softplus": functional.softplus,
    "Sqrt": torch.sqrt,
    "Sub": torch.sub,
    "Where": torch.where,
}


@dataclass(frozen=True)
class _Step:
    operator: str
    inputs: tuple[int, ...]
    """Places in a list that holds the input, the constants, and then each step's result."""
    attributes: dict[str, Any]


@dataclass(frozen=True)
class Program:
    """A graph of one input, without its names. Two with equal `shape` differ only in weights."""

    steps: list[_Step]
    constants: list[Any]
    outputs: list[int]

    @classmethod
    def of(cls, model: onnx.ModelProto) -> Program:
        graph = model.graph
        if unknown := {node.op_type for node in graph.node} - _OPERATORS.keys():
            raise EngineError(f"it has no {', '.join(sorted(unknown))} operator")
        stored = {each.name: onnx.numpy_helper.to_array(each) for each in graph.initializer}
        used = dict.fromkeys(name for node in graph.node for name in node.input if name in stored)
        names = [graph.input[0].name, *used, *(node.output[0] for node in graph.node)]
        steps = [
            _Step(
                node.op_type,
                tuple(map(names.index, node.input)),
                {each.name: onnx.helper.get_attribute_value(each) for each in node.attribute},
            )
            for node in graph.node
        ]
        constants = [
            value if value.ndim and value.dtype == np.float32 else value.tolist()
            for value in map(stored.__getitem__, used)
        ]
        return cls(steps, constants, [names.index(output.name) for output in graph.output])

    @property
    def shape(self) -> str:
        return repr((self.steps, [getattr(c, "shape", c) for c in self.constants], self.outputs))


class Fused(nn.Module):
    """Programs of one shape, run as one, with their outputs side by side.

    vmap turns their convolutions into grouped ones, and what they have in common is computed once.
    """

    def __init__(self, programs: Sequence[Program], dtype: torch.dtype) -> None:
        """`dtype` is that of the convolutions. Before them, fp16 would lose a dim face's detail."""
        super().__init__()
        self._program, self._count = programs[0], len(programs)
        self._axes: dict[str, int | None] = {}
        convolved = {i for s in programs[0].steps if s.operator == "Conv" for i in s.inputs}
        for place, values in enumerate(zip(*(p.constants for p in programs), strict=True), 1):
            if isinstance(values[0], np.ndarray):
                shared = all(np.array_equal(values[0], other) for other in values)
                weight = torch.tensor(values[0] if shared else np.stack(values))
                if weight.ndim == 4 and place in convolved:
                    weight = weight.contiguous(memory_format=torch.channels_last)
                self.register_buffer(
                    f"w{place}", weight.to(dtype) if place in convolved else weight
                )
                self._axes[f"w{place}"] = None if shared else 0

    def forward(self, x: Tensor) -> Tensor:
        weights = {name: getattr(self, name) for name in self._axes}
        if 0 not in self._axes.values():
            return torch.cat([self._run(weights, x)] * self._count, dim=1)
        return torch.vmap(self._run, (self._axes, None), out_dims=1)(weights, x).flatten(1)

    def _run(self, weights: dict[str, Tensor], x: Tensor) -> Tensor:
        program = self._program
        values = [x, *(weights.get(f"w{i}", c) for i, c in enumerate(program.constants, 1))]
        for step in program.steps:
            inputs = [values[place] for place in step.inputs]
            values.append(_OPERATORS[step.operator](*inputs, **step.attributes))
        return torch.cat([values[place].flatten(1).float() for place in program.outputs], dim=1)


class Ensemble(nn.Module):
    """From (faces, pixels), each row a face's crops end to end, to all the networks' outputs."""

    def __init__(self, graphs: Sequence[onnx.ModelProto], models: ModelSet, fuse: bool) -> None:
        """`graphs` are the simplified networks of the set's parts."""
        super().__init__()
        programs = [Program.of(graph) for graph in graphs]
        groups: dict[tuple[int, object], list[int]] = defaultdict(list)
        for number, (program, part) in enumerate(zip(programs, models.parts, strict=True)):
            groups[part.crop_index, program.shape if fuse else number].append(number)
        self.networks = nn.ModuleList(
            Fused([programs[number] for number in group], torch.float16)
            for group in groups.values()
        )
        self._sizes = [spec.size_px for spec in models.specs]
        self._groups = [(crop, group) for (crop, _), group in groups.items()]

    def forward(self, rows: Tensor) -> Tensor:
        crops = rows.float().split([size * size for size in self._sizes], dim=1)
        outputs: dict[int, Tensor] = {}
        for network, (crop, group) in zip(self.networks, self._groups, strict=True):
            together = network(crops[crop].reshape(-1, 1, self._sizes[crop], self._sizes[crop]))
            outputs |= zip(group, together.chunk(len(group), dim=1), strict=True)
        return torch.cat([outputs[number] for number in sorted(outputs)], dim=1)
