"""The shipped model's network in torch, and its export. Needs the `train` extra."""

import torch
from torch import nn

_LAYERS = [(16, 5, 2), (32, 3, 2), (48, 3, 1), (64, 3, 2), (96, 3, 1), (96, 3, 2)]
"""The channels, kernel and stride of each convolution."""
_FEATURES = 128


class SmallNet(nn.Sequential):
    """Six convolutions and two dense layers over a 64 px grey crop: 0.4 M parameters."""

    def __init__(self, outputs: int) -> None:
        # The epsilon, in squared grey levels, keeps a flat crop from becoming amplified noise.
        layers: list[nn.Module] = [nn.InstanceNorm2d(1, eps=1.0)]
        before = 1
        for channels, kernel, stride in _LAYERS:
            layers += _block(before, channels, kernel, stride, kernel // 2)
            before = channels
        # Dense layers are written as convolutions, which ONNX Runtime computes one face at a time.
        # Its matrix product rounds differently for each batch size.
        layers += _block(before, _FEATURES, kernel=4, stride=1, padding=0)
        super().__init__(*layers, nn.Conv2d(_FEATURES, outputs, 1), nn.Flatten())


def _block(before: int, after: int, kernel: int, stride: int, padding: int) -> list[nn.Module]:
    convolution = nn.Conv2d(before, after, kernel, stride, padding, bias=False)
    return [convolution, nn.BatchNorm2d(after), nn.ReLU(inplace=True)]


def export_onnx(network: nn.Module, size_px: int) -> bytes:
    """The graph that a model file holds. Its weights keep their names in torch."""
    program = torch.onnx.export(
        network.eval(),
        (torch.zeros(2, 1, size_px, size_px),),
        input_names=["crops"],
        output_names=["intensities"],
        dynamic_shapes=({0: "batch"},),
        opset_version=18,
        optimize=False,
        verbose=False,
    )
    assert program is not None
    proto = program.model_proto
    # The exporter's notes hold stack traces, with the paths of the machine that ran it.
    for part in (proto.graph, *proto.graph.node, *proto.graph.value_info):
        part.ClearField("metadata_props")
    return bytes(proto.SerializeToString())
