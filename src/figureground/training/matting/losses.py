"""What each network is asked to get right."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from figureground.matting import tiles
from figureground.training.matting.batches import Batch
from figureground.training.matting.network import CoarseNetwork, MattingNetwork

_TILES_A_COMPOSITE = 32


def coarse_loss(network: CoarseNetwork, batch: Batch) -> tuple[Tensor, Tensor]:
    """The loss, and the mean error of alpha alone."""
    device = next(network.parameters()).device
    truth = batch.truth.to(device).permute(0, 3, 1, 2)
    true_alpha = truth[:, :1].contiguous().clamp(0, 1)
    logit, colours = network(batch.cues.to(device).permute(0, 3, 1, 2))
    error = logit.sigmoid() - true_alpha
    # Cross-entropy keeps doubt calibrated, and doubt is what sends a tile to the refiner.
    entropy = functional.binary_cross_entropy_with_logits(logit, true_alpha)
    alpha_error = error.abs().mean()
    loss = alpha_error + 0.5 * entropy + slope_error(error)
    colour_error = ((colours - truth[:, 2:]).abs() * truth[:, 1:2]).mean()
    return loss + 5 * colour_error, alpha_error.detach()


def refiner_loss(network: MattingNetwork, batch: Batch) -> tuple[Tensor, Tensor]:
    """The loss on the tiles that the coarse network leaves in doubt, and their alpha error."""
    device = next(network.parameters()).device
    features, truth = _edge_tiles(network.coarse_for(is_bare=batch.is_bare), batch, device)
    bare = torch.from_numpy(tiles.is_bare(features.numpy()))
    answers = [
        refiner(features[own].to(device, memory_format=torch.channels_last))
        for refiner, own in ((network.refiner, ~bare), (network.bare_refiner, bare))
        if own.any()
    ]
    rgba = functional.pixel_shuffle(torch.cat(answers), 2)
    truth = torch.cat([truth[~bare], truth[bare]]).to(device)
    true_light = truth[:, :3]
    true_alpha = truth[:, 3:]
    error = rgba[:, 3:] - true_alpha
    colour_error = (rgba[:, :3] * true_alpha - true_light).abs().mean()
    # Too much alpha with the old background's colour is what shows as a halo.
    halo_error = (rgba[:, :3] * rgba[:, 3:] - true_light).abs().mean()
    alpha_error = error.abs().mean()
    loss = alpha_error + error.square().mean() + slope_error(error)
    return loss + colour_error + halo_error, alpha_error.detach()


def slope_error(error: Tensor) -> Tensor:
    """The mean error of alpha's gradient, from that of alpha."""
    return (error.diff(dim=2).abs().mean() + error.diff(dim=3).abs().mean()) / 2


def _edge_tiles(
    network: CoarseNetwork, batch: Batch, device: torch.device
) -> tuple[Tensor, Tensor]:
    cues = batch.fine_cues.permute(0, 3, 1, 2)
    was_training = network.training
    with torch.no_grad():
        logits, colours = network.eval()(cues.to(device))
    network.train(was_training)
    alphas = logits.sigmoid()[:, 0].cpu().contiguous().numpy()
    guides = torch.cat([colours.cpu(), cues[:, 3:7]], 1).contiguous().numpy()
    size = batch.fine_frames.shape[1]
    ratio = size // cues.shape[2]
    features = []
    truths = []
    for index, truth in enumerate(batch.fine_truth):
        coarse = tiles.Coarse(alphas[index], ratio, guides[index], ratio)
        kinds = tiles.classify(coarse, size, size)
        # A fixed count keeps the backend's kernels cached; settled tiles fill it up.
        order = np.random.default_rng(index).permutation(kinds.size)
        chosen = order[np.argsort(kinds.ravel()[order] != tiles.EDGE, stable=True)]
        rows, columns = np.unravel_index(chosen[:_TILES_A_COMPOSITE], kinds.shape)
        corners = np.stack([rows, columns], 1) * tiles.TILE
        frame = batch.fine_frames[index].numpy()
        plate = tiles.pack(batch.fine_plates[index].numpy())
        features.append(torch.from_numpy(tiles.describe(frame, plate, np.eye(3), coarse, corners)))
        tiled = truth.unfold(0, tiles.TILE, tiles.TILE).unfold(1, tiles.TILE, tiles.TILE)
        truths.append(tiled[rows, columns])
    return torch.cat(features), torch.cat(truths)
