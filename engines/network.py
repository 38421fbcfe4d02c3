"""The AU networks in torch, and their way to and from ONNX. Needs the `train` extra."""

import logging
import warnings

import onnx
import onnxscript.optimizer
import torch
from torch import Tensor, nn

FEATURES = 128
SHARPNESS = 2
"""Of the softplus on SmallNet's outputs."""

_FLAT = 1.0
"""In squared grey levels. Added to a variance, it keeps a flat crop from becoming loud noise."""
_LAYERS = [(16, 5, 2), (32, 3, 2), (48, 3, 1), (64, 3, 2), (96, 3, 1), (96, 3, 2)]
"""The channels, kernel and stride of each of SmallNet's convolutions."""


class AuNetwork(nn.Sequential):
    """From 64 px grey crops to intensities, by way of one or more sets of 128 features.

    Dense layers are written as convolutions, which ONNX Runtime computes one face at a time. Its
    matrix product rounds differently for each batch size.
    """

    def __init__(self, layers: list[nn.Module], outputs: int, sets: int, last: nn.Module) -> None:
        output = nn.Conv2d(sets * FEATURES, outputs, 1, groups=sets)
        super().__init__(*layers, output, last)

    def features_and_intensities(self, crops: Tensor) -> tuple[Tensor, Tensor]:
        """(faces, sets, 128) and (faces, outputs), both float32 under autocast too."""
        *layers, output, last = self
        for layer in layers:
            crops = layer(crops)
        with torch.autocast(crops.device.type, enabled=False):
            features = crops.float()
            return features.reshape(len(crops), -1, FEATURES), last(output(features))


class SmallNet(AuNetwork):
    """The shipped model's network: six convolutions and two dense layers, 0.4 M parameters."""

    def __init__(self, outputs: int, own_features: bool = False, width: float = 1.0) -> None:
        """With `own_features`, each output has a set to itself. `width` scales the channels."""
        layers: list[nn.Module] = [_LocalContrast()]
        before = 1
        for channels, kernel, stride in _LAYERS:
            layers += _block(before, round(width * channels), kernel, stride, kernel // 2)
            before = round(width * channels)
        sets = outputs if own_features else 1
        layers += _block(before, sets * FEATURES, kernel=4, stride=1, padding=0)
        super().__init__(layers, outputs, sets, _SoftZero())


class PaperNet(AuNetwork):
    """The KBSS paper's network (its section 3.3), with a set of features for each output."""

    def __init__(self, outputs: int) -> None:
        layers: list[nn.Module] = [nn.InstanceNorm2d(1, eps=_FLAT), _ThreeChannels()]
        for before, after in [(3, 32), (32, 64), (64, 128)]:
            # ReLU commutes with the pooling, and has a quarter of the work after it.
            layers += [nn.Conv2d(before, after, 5, padding=2), nn.MaxPool2d(3, 2, 1), nn.ReLU()]
        layers += [nn.Conv2d(128, outputs * FEATURES, 8), nn.ReLU()]
        super().__init__(layers, outputs, outputs, nn.Flatten())


class _LocalContrast(nn.Module):
    """Keeps each region's detail at one strength, whatever the light and the skin's tone."""

    blur: Tensor

    def __init__(self) -> None:
        super().__init__()
        pixels = torch.arange(64.0)
        # The floor keeps the weights clear of subnormal numbers, which a CPU multiplies slowly.
        logits = (-0.5 * ((pixels - pixels[:, None]) / 4) ** 2).clamp(min=-30)
        self.register_buffer("blur", logits.softmax(dim=1), persistent=False)

    def forward(self, crops: Tensor) -> Tensor:
        with torch.autocast(crops.device.type, enabled=False):
            detail = crops - self.blur @ crops @ self.blur.T
            variance = self.blur @ (detail * detail) @ self.blur.T
            overall = nn.functional.avg_pool2d(variance, 64)
            return detail / (variance + (0.3 * overall + _FLAT)).sqrt()


class _SoftZero(nn.Module):
    """Bends outputs towards 0, where clipping would tie a faint movement with none at all."""

    def forward(self, outputs: Tensor) -> Tensor:
        linear = outputs.flatten(1)
        if torch.is_grad_enabled():
            # The gradient skips the bend. It would vanish for a movement wrongly read as 0.
            return linear + (nn.functional.softplus(linear, SHARPNESS) - linear).detach()
        # ONNX Runtime rounds what is left over from its vectors differently, so leave nothing over.
        count = linear.shape[1]
        padded = nn.functional.pad(linear, (0, -count % 16))
        return nn.functional.softplus(padded, SHARPNESS)[:, :count]


class _ThreeChannels(nn.Module):
    """The paper's crops have colour, and the pipeline's are grey."""

    def forward(self, crops: Tensor) -> Tensor:
        return crops.expand(-1, 3, -1, -1)


def with_outputs(graph: bytes, outputs: list[int | None]) -> SmallNet:
    """An exported SmallNet, cut down to some of its outputs, each with a copy of the features.

    None is a new output, which reads the same low value in every face.
    """
    network = SmallNet(len(outputs), own_features=True)
    stored = {
        tensor.name: torch.tensor(onnx.numpy_helper.to_array(tensor))
        for tensor in onnx.load_from_string(graph).graph.initializer
    }
    for name, own in network.state_dict().items():
        if name.startswith(f"{len(network) - 2}."):
            for row, output in enumerate(outputs):
                own[row] = 0 if output is None else stored[name][output]
        elif own.ndim:
            own.copy_(torch.cat([stored[name]] * (len(own) // len(stored[name]))))
    return network


def _block(before: int, after: int, kernel: int, stride: int, padding: int) -> list[nn.Module]:
    convolution = nn.Conv2d(before, after, kernel, stride, padding, bias=False)
    return [convolution, nn.BatchNorm2d(after), nn.ReLU(inplace=True)]


def export_onnx(network: nn.Module, size_px: int) -> bytes:
    """The graph that a model file holds. Its weights keep their names in torch."""
    # The exporter remarks on torchvision's absence and on torch's own deprecations.
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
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
    # ONNX Runtime merges a convolution with the layers after it only if its bias is a constant.
    onnxscript.optimizer.fold_constants(proto)
    onnxscript.optimizer.remove_unused_nodes(proto)
    # The exporter's notes hold stack traces, with the paths of the machine that ran it.
    for part in (proto.graph, *proto.graph.node, *proto.graph.value_info):
        part.ClearField("metadata_props")
    return bytes(proto.SerializeToString())
