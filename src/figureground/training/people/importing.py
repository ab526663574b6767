"""From a person model's file back to PyTorch, which spares it a second copy of its weights."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from figureground._core.errors import InputError
from figureground.training.people.encoder import Encoder
from figureground.training.people.network import PersonNetwork
from figureground.vision.people.model import FORMAT


@torch.no_grad()
def import_people(path: Path) -> PersonNetwork:
    """The file's network, ready to evaluate."""
    (graph,) = FORMAT.graphs(path)
    try:
        return _network_of(onnx.load_model_from_string(graph).graph)
    except Exception as error:  # protobuf, ONNX and torch share no narrower base
        raise InputError(f"{path}: is not a version 2 person model.") from error


@torch.no_grad()
def unfold_norms(network: PersonNetwork, batches: Iterable[Tensor]) -> None:
    """Give imported norms the statistics of some images, and keep what they compute."""
    moments = defaultdict(list)

    def note(layer: nn.Module, inputs: tuple[Tensor]) -> None:
        (seen,) = inputs
        moments[layer].append(torch.stack([seen.mean((0, 2, 3)), seen.square().mean((0, 2, 3))]))

    norms = [layer for layer in network.modules() if isinstance(layer, nn.BatchNorm2d)]
    hooks = [norm.register_forward_pre_hook(note) for norm in norms]
    for images in batches:
        network(images)
    for norm, hook in zip(norms, hooks, strict=True):
        hook.remove()
        mean, square = torch.stack(moments[norm]).mean(0)
        variance = (square - mean**2).clamp(0)
        norm.get_buffer("running_mean").copy_(mean)
        norm.get_buffer("running_var").copy_(variance)
        norm.weight.copy_((variance + norm.eps).sqrt())
        norm.bias.add_(mean)


def _network_of(graph: onnx.GraphProto) -> PersonNetwork:
    stored = {
        tensor.name.removeprefix("network.").removesuffix(".half"): torch.tensor(
            onnx.numpy_helper.to_array(tensor)
        )
        for tensor in graph.initializer
    }
    _, width, side, _ = stored["pretrained.positions"].shape
    depth = len({name.split(".")[2] for name in stored if name.startswith("pretrained.blocks.")})
    network = PersonNetwork(Encoder(width, depth, side)).eval()
    stored |= _linear_weights(graph, stored, network) | _folded_norms(stored, network)
    stored |= _nameless_weights(graph, stored, network.pretrained)
    for name, weight in network.named_parameters():
        if weight.requires_grad or name.startswith("pretrained."):
            weight.copy_(stored[name])
    return network


def _linear_weights(
    graph: onnx.GraphProto, stored: dict[str, Tensor], network: PersonNetwork
) -> dict[str, Tensor]:
    """Matrices lose their names in 8 bits, but those of one shape keep their order."""
    matrices = defaultdict(list)
    for node in graph.node:
        if node.op_type == "MatMulInteger":
            name = node.input[1]
            matrix = (stored[name] * stored[name.replace("_quantized", "_scale")]).T
            matrices[matrix.shape].append(matrix)
    return {
        f"{name}.weight": matrices[layer.weight.shape].pop(0)
        for name, layer in network.named_modules()
        if isinstance(layer, nn.Linear)
    }


def _folded_norms(stored: dict[str, Tensor], network: PersonNetwork) -> dict[str, Tensor]:
    """Each norm is folded into the convolution before it, which took its bias."""
    weights = {}
    for name, layer in network.named_modules():
        if isinstance(layer, nn.BatchNorm2d):
            weights[f"{name}.weight"] = torch.tensor(1 + layer.eps).sqrt()
            weights[f"{name}.bias"] = stored[name.removesuffix("1") + "0.weight_bias"]
    return weights


def _nameless_weights(
    graph: onnx.GraphProto, stored: dict[str, Tensor], encoder: Encoder
) -> dict[str, Tensor]:
    """The class token and the layers' gains, which the exporter has turned into constants."""

    def constants(operation: str, shape: tuple[int, ...]) -> list[Tensor]:
        names = [name for node in graph.node if node.op_type == operation for name in node.input]
        found = [stored[name] for name in names if name in stored and not name.endswith("_scale")]
        return [one for one in found if one.shape == shape]

    gains = constants("Mul", (encoder.width,))
    weights: dict[str, Tensor] = {
        name: one for name, one in encoder.named_parameters("pretrained") if "_gain" in name
    }
    weights |= dict(zip(weights, gains, strict=True))
    return {**weights, "pretrained.class_token": constants("Concat", (1, 1, encoder.width))[0]}
