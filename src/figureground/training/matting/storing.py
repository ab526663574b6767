"""The matting networks in a model file: graphs to run, and the weights to go on training from."""

from collections.abc import Mapping
from pathlib import Path

import torch
from torch import Tensor, nn

from figureground._core.errors import InputError
from figureground.matting.model import CUES, FORMAT, STRIDE
from figureground.matting.tiles import BLOCKS, FEATURES, MEMORY
from figureground.training.export import compact, export_graph
from figureground.training.matting.network import CoarseNetwork, MattingNetwork, Memory, Refiner
from figureground.training.matting.quantising import quantise


class _OneFrame(nn.Module):
    def __init__(self, coarse: CoarseNetwork) -> None:
        super().__init__()
        self.coarse = coarse

    def forward(
        self, cues: Tensor, deep: Tensor, near: Tensor, alpha: Tensor
    ) -> tuple[Tensor, ...]:
        answer = self.coarse(cues, Memory(deep, near, alpha))
        return answer.alpha, answer.colours, *answer.memory


def export_model(network: MattingNetwork, path: Path, settings: Mapping[str, object]) -> None:
    """Write the networks, for frames of any size and any number of tiles."""
    graphs = [_coarse_graph(network.coarse), _coarse_graph(network.bare_coarse)]
    graphs += [_refiner_graph(network.refiner), _refiner_graph(network.bare_refiner)]
    weights = {name: _narrowed(one).cpu().numpy() for name, one in network.state_dict().items()}
    quantised = dict(zip(FORMAT.networks, map(compact, map(quantise, graphs)), strict=True))
    FORMAT.save(path, [*map(compact, graphs)], settings, quantised, weights)


def load_network(path: Path) -> MattingNetwork:
    """The networks of a model file, ready to evaluate."""
    weights = FORMAT.weights(path)
    if not weights:
        raise InputError(
            f"{path}: is of the earlier networks, which had no memory. It still mattes, but "
            "cannot be trained further; start from the shipped model."
        )
    network = MattingNetwork().eval()
    try:
        network.load_state_dict({name: torch.tensor(one) for name, one in weights.items()})
    except RuntimeError as error:
        raise InputError(
            f"{path}: is damaged, or is not of the network that is trained."
        ) from error
    return network


def _narrowed(weights: Tensor) -> Tensor:
    return weights.half() if weights.ndim == 4 else weights


def _coarse_graph(coarse: CoarseNetwork) -> bytes:
    cues = torch.rand(1, CUES, 4 * STRIDE, 6 * STRIDE)
    examples = {"input": cues, **Memory.blank(cues)._asdict()}
    return export_graph(_OneFrame(coarse), examples, [2, 3])


def _refiner_graph(refiner: Refiner) -> bytes:
    examples = {
        "input": torch.rand(3, 4 * FEATURES, BLOCKS, BLOCKS),
        "last": torch.rand(3, *MEMORY),
    }
    return export_graph(refiner, examples, [0])
