"""From a person model's file back to PyTorch, so that training can go on from it."""

from collections import defaultdict
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from figureground._core.errors import InputError
from figureground.training.people.network import PersonNetwork
from figureground.vision.people.model import FORMAT


@torch.no_grad()
def import_people(network: PersonNetwork, path: Path) -> None:
    """Give `network` the file's value of each weight that learns; the rest stay as published."""
    (graph,) = FORMAT.graphs(path)
    try:
        stored = _weights_by_name(onnx.load_model_from_string(graph).graph, network)
        for name, weight in network.named_parameters():
            if weight.requires_grad:
                weight.copy_(stored[name])
    except Exception as error:  # protobuf, ONNX and torch share no narrower base
        raise InputError(f"{path}: is not a version 2 person model of this encoder.") from error


def _weights_by_name(graph: onnx.GraphProto, network: PersonNetwork) -> dict[str, Tensor]:
    stored = {
        tensor.name.removeprefix("network.").removesuffix(".half"): torch.tensor(
            onnx.numpy_helper.to_array(tensor)
        )
        for tensor in graph.initializer
    }
    # Matrices lose their names in 8 bits, but those of one shape keep their order.
    matrices = defaultdict(list)
    for node in graph.node:
        if node.op_type == "MatMulInteger":
            matrices[stored[node.input[1]].T.shape].append(node.input[1])
    for name, layer in network.named_modules():
        if isinstance(layer, nn.Linear):
            matrix = matrices[layer.weight.shape].pop(0)
            scale = stored[matrix.replace("_quantized", "_scale")]
            stored[f"{name}.weight"] = (stored[matrix] * scale).T
        elif isinstance(layer, nn.BatchNorm2d):
            # The norm is folded into the convolution before it, which took its bias.
            stored[f"{name}.weight"] = torch.tensor(1 + layer.eps).sqrt()
            stored[f"{name}.bias"] = stored[name.removesuffix("1") + "0.weight_bias"]
    return stored
