"""What each network is asked to get right."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from figureground.training.matting.answering import Refined, by_frame, cues_of, refine
from figureground.training.matting.batches import Batch
from figureground.training.matting.feeding import Lesson
from figureground.training.matting.network import CoarseAnswer, MattingNetwork

# Weights, chosen by hand.
_TILES = 0.25  # tiles hold only outline, so their errors are several times as large
_GROSS_MISTAKE = 0.15
_REACH = 4  # pixels by which the coarse network is asked to correct a sure person cue


class Losses(NamedTuple):
    """The loss, and the mean errors of alpha in the shrunk frames and in the refined tiles."""

    total: Tensor
    coarse_error: Tensor
    edge_error: Tensor


def losses(network: MattingNetwork, lesson: Lesson) -> Losses:
    batch, is_bare = lesson
    coarse_network, refiner = network.pair_for(is_bare=is_bare)
    cues = cues_of(batch)
    coarse = coarse_network(cues, frames=batch.frames.shape[1])
    coarse_total, coarse_error = coarse_loss(coarse, batch)
    edge_total, edge_error = _edge_loss(
        refine(refiner, batch, cues, coarse, is_bare=is_bare), batch
    )
    return Losses(coarse_total + _TILES * edge_total, coarse_error, edge_error)


def coarse_loss(answer: CoarseAnswer, batch: Batch) -> tuple[Tensor, Tensor]:
    """The loss, and the mean error of alpha alone."""
    frames = batch.frames.shape[1]
    light, alpha, behind, known = by_frame(batch.truth).split([3, 1, 3, 1], 1)
    weight = known * _fairness(batch, alpha)
    error = answer.alpha - alpha
    # Cross-entropy keeps doubt calibrated, and doubt is what sends a tile to the refiner.
    entropy = functional.binary_cross_entropy_with_logits(answer.logit, alpha, weight)
    loss = _alpha_loss(error, weight, frames) + 0.35 * entropy
    # Just outside the subject, its colour is that of the nearest pixels inside.
    around, light_around = (
        functional.avg_pool2d(one, 3, 1, 1, count_include_pad=False) for one in (alpha, light)
    )
    front = ((light + 0.05 * light_around) / (alpha + 0.05 * around + 1e-6)).clamp(0, 1)
    band = ((around > 0.01) & (around < 0.99)) * known
    colour_error = ((answer.colours - torch.cat([front, behind], 1)).abs() * band).mean()
    return loss + 3 * colour_error, (known * error.detach().abs()).mean()


def slope_error(error: Tensor) -> Tensor:
    """The mean error of alpha's gradient, from that of alpha."""
    return (error.diff(dim=2).abs().mean() + error.diff(dim=3).abs().mean()) / 2


def _edge_loss(refined: Refined, batch: Batch) -> tuple[Tensor, Tensor]:
    frames, count = batch.true_tiles.shape[1:3]
    true_light, true_alpha = by_frame(batch.true_tiles).flatten(0, 1).split([3, 1], 1)
    colour, alpha = refined.rgba.split([3, 1], 1)
    counted = refined.is_refined & batch.is_exact.repeat(frames).repeat_interleave(count)
    share = counted.float().mean().clamp(0.1)
    weight = counted.view(-1, 1, 1, 1) / share
    error = alpha - true_alpha
    # A fringe of the old background shows on black, and a gray haze on white.
    on_black = colour * alpha - true_light
    fringe = (on_black.abs() + (on_black - error).abs()) / 2
    colour_error = (colour * true_alpha - true_light).abs()
    loss = _alpha_loss(error, weight, frames) + (weight * (fringe + colour_error)).mean()
    return loss, (counted.view(-1, 1, 1, 1) * error.detach().abs()).mean() / share


def _alpha_loss(error: Tensor, weight: Tensor, frames: int) -> Tensor:
    """Errors of alpha, of its slope, and of its change from frame to frame, which is flicker."""
    loss = (weight * (error.abs() + error.square())).mean() + slope_error(weight * error)
    if frames == 1:
        return loss
    flicker = error.unflatten(0, (frames, -1)).diff(dim=0)
    both = torch.minimum(weight[len(weight) // frames :], weight[: -len(weight) // frames])
    return loss + (both * (0.5 * flicker.abs() + flicker.square()).flatten(0, 1)).mean()


def _fairness(batch: Batch, alpha: Tensor) -> Tensor:
    """Less weight where the person cue is plainly wrong and no plate shows it.

    A small network cannot know better there, and would learn to doubt every cue. Loose hair
    counts in full: the cue is always wrong about it, and it has a look of its own.
    """
    is_wrong = (by_frame(batch.person[:, :, :1]) - alpha).abs() > 0.6
    is_wrong &= (by_frame(batch.covered) == 0) & (alpha * (1 - alpha) < 0.02)

    def grown(mask: Tensor) -> Tensor:
        return functional.max_pool2d(mask, _REACH + 1, 1, _REACH // 2)

    gross = grown(1 - grown(1 - is_wrong.float()))
    return 1 - (1 - _GROSS_MISTAKE) * gross
