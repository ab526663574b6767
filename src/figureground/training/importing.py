"""From an exported graph back to PyTorch, so that training can go on from a model file."""

from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from figureground._core.errors import InputError


@torch.no_grad()
def import_graph(module: nn.Module, graph: bytes, example: Tensor, source: Path) -> None:
    """Give `module` the weights of its own export, in which norms are folded into convolutions."""
    layers: list[nn.Module] = []
    _watch(
        module,
        (nn.Conv2d, nn.BatchNorm2d),
        lambda layer, _: layers.append(layer),
        lambda: module(example),
    )
    try:
        model = onnx.load_model_from_string(graph).graph
        stored = {
            one.name: torch.tensor(onnx.numpy_helper.to_array(one)) for one in model.initializer
        }
        folded = [
            [stored[name] for name in node.input[1:]]
            for node in model.node
            if node.op_type == "Conv"
        ]
        places = [index for index, layer in enumerate(layers) if isinstance(layer, nn.Conv2d)]
        for index, (weight, *bias) in zip(places, folded, strict=True):
            biased = layers[index] if layers[index].bias is not None else layers[index + 1]
            layers[index].get_parameter("weight").copy_(
                weight.view_as(layers[index].get_parameter("weight"))
            )
            biased.get_parameter("bias").copy_(bias[0] if bias else torch.zeros(()))
            if isinstance(biased, nn.BatchNorm2d):
                biased.get_buffer("running_var").fill_(1 - biased.eps)
    except Exception as error:  # protobuf, ONNX and torch share no narrower base
        raise InputError(
            f"{source}: is damaged, or is not of the network that is trained."
        ) from error


@torch.no_grad()
def unfold_norms(module: nn.Module, run: Callable[[], object]) -> None:
    """Give imported norms the statistics that `run` shows them, and keep what they compute."""
    moments = defaultdict(list)

    def note(layer: nn.Module, seen: Tensor) -> None:
        moments[layer].append(torch.stack([seen.mean((0, 2, 3)), seen.square().mean((0, 2, 3))]))

    _watch(module, (nn.BatchNorm2d,), note, run)
    for layer, seen in moments.items():
        assert isinstance(layer, nn.BatchNorm2d)
        mean, square = torch.stack(seen).mean(0)
        variance = (square - mean**2).clamp(0)
        layer.get_buffer("running_mean").copy_(mean)
        layer.get_buffer("running_var").copy_(variance)
        layer.weight.copy_((variance + layer.eps).sqrt())
        layer.bias.add_(mean)


def _watch(
    module: nn.Module,
    kinds: tuple[type, ...],
    note: Callable[[nn.Module, Tensor], None],
    run: Callable[[], object],
) -> None:
    hooks = [
        layer.register_forward_pre_hook(lambda layer, inputs: note(layer, inputs[0]))
        for layer in module.modules()
        if isinstance(layer, kinds)
    ]
    run()
    for hook in hooks:
        hook.remove()
