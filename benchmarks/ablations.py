"""The paper's ablations of the coarse network, at equal budgets. Needs the train extra."""

import numpy as np
import torch
from common import parse_folders
from torch import nn

from figureground.training.composites.library import split_library
from figureground.training.layers import convolution
from figureground.training.matting.batches import Batches
from figureground.training.matting.losses import coarse_loss
from figureground.training.matting.network import CoarseNetwork
from figureground.training.optimiser import Optimiser
from figureground.training.run import has_bfloat16

STEPS = 1500


class Concatenation(nn.Module):
    """All cues through one encoder, with about as many weights as the block has."""

    def __init__(self):
        super().__init__()
        self.layers = nn.Sequential(convolution(15, 24, 4, 2), convolution(24, 16, 1))

    def forward(self, image, cues):
        return self.layers(torch.cat([image, *cues], 1))


class WithoutMotion(CoarseNetwork):
    def forward(self, cues):
        return super().forward(cues * (torch.arange(11) < 9).view(1, -1, 1, 1))


def main() -> None:
    torch.set_num_threads(1)
    data = parse_folders(__doc__).data
    cutouts = [data / "foregrounds" / name for name in ("ccp", "london", "interfaces")]
    trained, held = split_library(cutouts, [data / "backgrounds"], 15)
    networks = {}
    for name in "block", "block, another seed", "concatenation", "no motion":
        torch.manual_seed("seed" in name)
        network = WithoutMotion() if name == "no motion" else CoarseNetwork()
        if name == "concatenation":
            network.switch = Concatenation()
        networks[name] = network.to(memory_format=torch.channels_last)
    optimisers = [Optimiser(network, 3e-3) for network in networks.values()]
    batches = Batches(trained, 0, 8)
    for step in range(STEPS):
        batch = batches[step]
        for network, optimiser in zip(networks.values(), optimisers, strict=True):
            with torch.autocast("cpu", torch.bfloat16, enabled=has_bfloat16(torch.device("cpu"))):
                loss = coarse_loss(network, batch)[0]
            optimiser.descend(loss, step, STEPS)
    checks = [Batches(held, 1, 16)[step] for step in range(48)]
    with torch.no_grad():
        for name, network in networks.items():
            error = np.mean([float(coarse_loss(network.eval(), batch)[1]) for batch in checks])
            print(f"{name}: mean alpha error {error:.4f}")


if __name__ == "__main__":
    main()
