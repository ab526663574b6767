"""Both networks on a batch, as `Matter` would run them, with gradients from one to the other."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from figureground.matting import tiles
from figureground.training.matting.batches import Batch
from figureground.training.matting.network import CoarseAnswer, Refiner


class Refined(NamedTuple):
    """RGBA (T N K, 4, TILE, TILE), and which of those tiles `Matter` would give this refiner."""

    rgba: Tensor
    is_refined: Tensor


def by_frame(planes: Tensor) -> Tensor:
    """(N, T, ...) as floats (T N, ...), the earliest frames first."""
    return planes.transpose(0, 1).flatten(0, 1).float()


def cues_of(batch: Batch) -> Tensor:
    """The coarse network's input."""
    colours = torch.cat([batch.frames, batch.plates], 2) / 255
    cues = by_frame(torch.cat([colours, batch.covered, batch.person, batch.motion], 2))
    return cues.contiguous(memory_format=torch.channels_last)


def refine(
    refiner: Refiner, batch: Batch, cues: Tensor, coarse: CoarseAnswer, *, is_bare: bool
) -> Refined:
    frames = batch.frames.shape[1]
    small = torch.cat([coarse.colours, cues[:, 3:7], coarse.alpha], 1)
    corners = batch.corners.repeat(frames, 1, 1)
    smooth = enlarge_tiles(small, corners, batch.ratio.repeat(frames))
    sharp = by_frame(torch.cat([batch.frame_tiles, batch.plate_tiles], 3)).flatten(0, 1) / 255
    near = slice(tiles.HALO - 2, 2 - tiles.HALO)
    least, most = smooth[:, -1, near, near].detach().flatten(1).aminmax(dim=1)
    is_refined = (most > tiles.ALPHA_TOLERANCE) & (least < 1 - tiles.ALPHA_TOLERANCE)
    if not is_bare:
        is_refined &= smooth[:, -2].flatten(1).amax(1) > 0
    features = describe(sharp, smooth).contiguous(memory_format=torch.channels_last)
    memory = features.new_zeros(len(features) // frames, *tiles.MEMORY)
    rgba = refiner(features, memory, frames, is_refined)[0]
    return Refined(functional.pixel_shuffle(rgba, 2), is_refined)


def enlarge_tiles(small: Tensor, corners: Tensor, ratio: Tensor) -> Tensor:
    """Planes (N, C, H, W), `ratio` (N,) times as large, in the tiles at `corners` (N, K, 2)."""
    steps = torch.arange(tiles.SPAN, device=small.device) - tiles.HALO + 0.5
    places = 2 * (corners[..., None] + steps) / ratio.view(-1, 1, 1, 1)
    down = places[:, :, 0, :, None] / small.shape[2] - 1
    across = places[:, :, 1, None, :] / small.shape[3] - 1
    grid = torch.stack(torch.broadcast_tensors(across, down), 4).flatten(1, 2)
    sampled = functional.grid_sample(small, grid, padding_mode="border", align_corners=False)
    return sampled.unflatten(2, (-1, tiles.SPAN)).transpose(1, 2).flatten(0, 1)


def describe(sharp: Tensor, smooth: Tensor) -> Tensor:
    """What `tiles.describe` gives, from the frame and plate, and the enlarged guide and alpha.

    That kernel cannot pass gradients on to the coarse network. A test holds the two equal.
    """
    seen, detailed = sharp.chunk(2, 1)
    front, behind, blurred, covered, prior = smooth.split([3, 3, 3, 1, 1], 1)
    lit = covered * (behind + tiles.BLACK) / (blurred + tiles.BLACK)
    from_back = tiles.DIFFERENCE_GAIN * (seen - behind - lit * (detailed - blurred))
    from_front = tiles.DIFFERENCE_GAIN * (seen - front)
    apart = from_back - from_front
    along = (from_back * apart).sum(1, keepdim=True)
    contrast = apart.square().sum(1, keepdim=True)
    mix = (along + tiles.PRIOR_WEIGHT * prior) / (contrast + tiles.PRIOR_WEIGHT)
    trust = covered * contrast / (contrast + tiles.HALF_TRUST)
    features = [seen - 0.5, from_back, from_front, prior, mix.clamp(-0.5, 1.5), trust]
    return functional.pixel_unshuffle(torch.cat(features, 1), 2)
