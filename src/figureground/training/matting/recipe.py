"""The matting networks as a training run sees them."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

import torch
from torch import Tensor, nn

from figureground.matting.model import CUES, FORMAT, STRIDE
from figureground.matting.tiles import BLOCKS, FEATURES
from figureground.training.export import export_graph
from figureground.training.importing import import_graph, unfold_norms
from figureground.training.matting.batches import Batch, Batches
from figureground.training.matting.losses import coarse_loss, refiner_loss
from figureground.training.matting.network import CoarseNetwork, MattingNetwork
from figureground.training.matting.quantising import quantise_refiner
from figureground.training.matting.validation import validate
from figureground.training.run import Recipe


class _WithAlpha(nn.Module):
    def __init__(self, coarse: CoarseNetwork) -> None:
        super().__init__()
        self.coarse = coarse

    def forward(self, cues: Tensor) -> tuple[Tensor, Tensor]:
        logit, colours = self.coarse(cues)
        return logit.sigmoid(), colours


def _loss(network: MattingNetwork, batch: Batch) -> Tensor:
    coarse = coarse_loss(network.coarse_for(is_bare=batch.is_bare), batch)[0]
    return coarse + refiner_loss(network, batch)[0]


def export_model(network: MattingNetwork, path: Path, settings: Mapping[str, object]) -> None:
    """Write the networks, for frames of any size and any number of tiles."""
    cues, tiles = _examples()
    coarse = [
        export_graph(_WithAlpha(one), cues, [2, 3]) for one in (network.coarse, network.bare_coarse)
    ]
    refiners = [export_graph(one, tiles, [0]) for one in (network.refiner, network.bare_refiner)]
    quick = {
        "refiner": quantise_refiner(refiners[0], bare=False),
        "bare_refiner": quantise_refiner(refiners[1], bare=True),
    }
    FORMAT.save(path, [*coarse, *refiners], settings, quick)


def load_network(path: Path) -> MattingNetwork:
    """The networks of a model file, ready to evaluate."""
    network = MattingNetwork().eval()
    cues, tiles = _examples()
    parts = network.coarse, network.bare_coarse, network.refiner, network.bare_refiner
    for part, graph, example in zip(
        parts, FORMAT.graphs(path), (cues, cues, tiles, tiles), strict=True
    ):
        import_graph(part, graph, example, path)
    return network


def _start_from(path: Path, batches: Batches) -> MattingNetwork:
    network = load_network(path)
    unfold_norms(network, lambda: [_loss(network, batches[step]) for step in range(8)])
    return network.train()


def _examples() -> tuple[Tensor, Tensor]:
    return torch.rand(1, CUES, 4 * STRIDE, 6 * STRIDE), torch.rand(3, 4 * FEATURES, BLOCKS, BLOCKS)


RECIPE = Recipe(MattingNetwork, Batches, _loss, validate, export_model, _start_from)
# It leaves the networks that work with a plate as they are.
BARE_RECIPE = RECIPE._replace(batches=partial(Batches, bare_every=1))
