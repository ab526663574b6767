"""From PyTorch to the model file that ONNX Runtime runs."""

import copy
import logging
import warnings
from collections.abc import Mapping
from pathlib import Path

import torch
from torch import Tensor, nn

from figureground.matting.model import STRIDE, save_model
from figureground.matting.tiles import BLOCKS, FEATURES
from figureground.training.matting.network import CoarseNetwork, MattingNetwork


class _WithAlpha(nn.Module):
    def __init__(self, coarse: CoarseNetwork) -> None:
        super().__init__()
        self.coarse = coarse

    def forward(self, cues: Tensor) -> tuple[Tensor, Tensor]:
        logit, colours = self.coarse(cues)
        return logit.sigmoid(), colours


def export_model(network: MattingNetwork, path: Path, settings: Mapping[str, object]) -> None:
    """Write both networks, for frames of any size and any number of tiles."""
    network = copy.deepcopy(network).cpu()
    for parameter in network.parameters():
        parameter.data = parameter.data.contiguous()
    coarse = _graph(_WithAlpha(network.coarse), torch.rand(1, 7, 4 * STRIDE, 6 * STRIDE), [2, 3])
    refiner = _graph(network.refiner, torch.rand(3, 4 * FEATURES, BLOCKS, BLOCKS), [0])
    save_model(path, coarse, refiner, settings)


def _graph(module: nn.Module, example: Tensor, free_axes: list[int]) -> bytes:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            module.eval(),
            (example,),
            input_names=["input"],
            dynamic_shapes=(dict.fromkeys(free_axes, torch.export.Dim.DYNAMIC),),
            opset_version=18,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    graph = model.graph
    # The exporter notes stack traces, and with them the paths of the machine that trained.
    for part in (graph, *graph.node, *graph.value_info, *graph.input, *graph.output):
        del part.metadata_props[:]
    return bytes(model.SerializeToString())
