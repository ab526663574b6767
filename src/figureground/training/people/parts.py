"""The second stage, for heads and palms: whole people, as the tracker crops them.

Few of the first stage's examples show both hands. Here the encoder no longer learns, so its
features are worked out once, and the outlines stay as they are.
"""

import numpy as np
import torch
from torch import Tensor, nn

from figureground.training.composites.library import Library
from figureground.training.optimiser import Optimiser
from figureground.training.people.batches import Batch, WholePeople
from figureground.training.people.losses import pose_loss
from figureground.training.people.network import PersonNetwork
from figureground.training.run import has_bfloat16

_MOST_BATCHES = 400  # of examples, whose features take 9 MB each
_BATCH = 12
_PASSES = 5
_RATE = 1e-3


def train_parts(network: PersonNetwork, library: Library, seed: int) -> None:
    place = network.unfold.weight.device
    autocast = torch.autocast(place.type, torch.bfloat16, enabled=has_bfloat16(place))
    batches = WholePeople(library, seed, _BATCH)
    network.eval()
    cached: list[tuple[list[Tensor], Batch]] = []
    for step in range(min(_MOST_BATCHES, len(library.photos) // 8)):
        batch = Batch(*(part.to(place) for part in batches[step]))
        with torch.no_grad(), autocast:
            features = [part.bfloat16() for part in network.encode(batch.images)]
        unused = torch.empty(0)
        cached.append((features, batch._replace(images=unused, alphas=unused, known=unused)))
    heads = nn.ModuleList(
        [network.pose, network.pose_context, network.part_head, network.embedding_head]
    )
    optimiser = Optimiser(heads, _RATE)
    order = np.random.default_rng(seed).permuted([range(len(cached))] * _PASSES, axis=1)
    for step, index in enumerate(order.flat):
        features, batch = cached[index]
        with autocast:
            loss = pose_loss(*network.find_parts(*(part.float() for part in features)), batch)
        optimiser.descend(loss, step, order.size)
