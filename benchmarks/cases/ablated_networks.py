"""The coarse matting network with parts taken out, and a short training that is equal for all."""

import numpy as np
import torch
from harness import needs
from torch import nn

from figureground.training.composites.library import split_library
from figureground.training.layers import capped
from figureground.training.matting.answering import cues_of
from figureground.training.matting.batches import Batches
from figureground.training.matting.feeding import finish
from figureground.training.matting.losses import coarse_loss
from figureground.training.matting.network import CoarseNetwork
from figureground.training.matting.takes import FRAMES
from figureground.training.optimiser import Optimiser
from figureground.training.run import has_bfloat16

from .stills import SUBJECTS_PER_SOURCE

STEPS = 1500
LEARNING_RATE = 3e-3
BATCH = 2  # takes
VALIDATION_BATCH = 4
VALIDATION_STEPS = 48
CUE_CHANNELS = 11
MOTION_CHANNELS = 2  # the last of the cues


class Concatenation(nn.Module):
    """All cues through one encoder, with about as many weights as the block has."""

    def __init__(self):
        super().__init__()
        self.layers = nn.Sequential(capped(15, 24, 4, 2), capped(24, 16, 1))

    def forward(self, image, cues):
        return self.layers(torch.cat([image, *cues], 1))


class WithoutMotion(CoarseNetwork):
    def forward(self, cues, frames):
        kept = torch.arange(CUE_CHANNELS) < CUE_CHANNELS - MOTION_CHANNELS
        return super().forward(cues * kept.view(1, -1, 1, 1), frames=frames)


def with_concatenation() -> CoarseNetwork:
    network = CoarseNetwork()
    network.switch = Concatenation()
    return network


# What makes each network, and the seed of its first weights.
VARIANTS = {
    "block": (CoarseNetwork, 0),
    "block, another seed": (CoarseNetwork, 1),
    "concatenation": (with_concatenation, 0),
    "no motion": (WithoutMotion, 0),
}


def _with_plates(batches: Batches, step: int):
    """Every other batch has no plates, and is for another network."""
    return finish(batches[2 * step], torch.device("cpu")).batch


def _losses(network, batch):
    return coarse_loss(network(cues_of(batch), frames=FRAMES), batch)


def trained_errors() -> dict[str, float]:
    """Each variant's mean alpha error on held-out composites, after the same batches."""
    torch.set_num_threads(1)
    cutouts = [needs.FOREGROUNDS.path / source for source in ("ccp", "london", "interfaces")]
    training, validation = split_library(cutouts, [needs.BACKGROUNDS.path], SUBJECTS_PER_SOURCE)
    networks = {}
    for name, (make, seed) in VARIANTS.items():
        torch.manual_seed(seed)
        networks[name] = make().to(memory_format=torch.channels_last)
    optimisers = [Optimiser(network, LEARNING_RATE) for network in networks.values()]
    batches = Batches(training, seed=0, count=BATCH)
    for step in range(STEPS):
        batch = _with_plates(batches, step)
        for network, optimiser in zip(networks.values(), optimisers, strict=True):
            with torch.autocast("cpu", torch.bfloat16, enabled=has_bfloat16(torch.device("cpu"))):
                loss = _losses(network, batch)[0]
            optimiser.descend(loss, step, STEPS)
    held_out = Batches(validation, seed=1, count=VALIDATION_BATCH)
    checks = [_with_plates(held_out, step) for step in range(VALIDATION_STEPS)]
    with torch.no_grad():
        return {
            name: np.mean([float(_losses(network.eval(), batch)[1]) for batch in checks])
            for name, network in networks.items()
        }
