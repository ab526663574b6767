"""A student that imitates its teacher less and less, and tries to fool a discriminator."""

import numpy as np
import torch
from torch import Tensor, nn

from figureground._core.types import Progress
from figureground.training.adapting.examples import (
    ALPHA,
    CUES,
    FRONT,
    IMAGE,
    WEIGHT,
    Example,
    practice,
)
from figureground.training.matting.losses import slope_error
from figureground.training.matting.network import CoarseNetwork
from figureground.training.run import has_bfloat16

_BATCH = 8
_HALVINGS = 3  # of lambda, over a run
_ADVERSARY = 0.002  # the adversarial loss's weight at first; each halving of lambda doubles it


def _discriminator() -> nn.Module:
    """Says of each patch of 38 pixels whether it is real."""
    layers: list[nn.Module] = []
    for inputs, outputs in (3, 16), (16, 32), (32, 64):
        layers += nn.Conv2d(inputs, outputs, 4, 2, 1), nn.LeakyReLU(0.2)
    return nn.Sequential(*layers, nn.Conv2d(64, 1, 3, padding=1))


def square_side(examples: list[Example]) -> int:
    """The side of the squares that are cut from these examples."""
    return min(128, *(min(example.shape[1:]) for example in examples))


def teach(
    student: CoarseNetwork,
    examples: list[Example],
    steps: int,
    rate: float,
    seed: int,
    progress: Progress | None,
) -> None:
    """Train `student` in place, with a least-squares patch discriminator as in the paper."""
    rng = np.random.default_rng(seed)
    size = square_side(examples)
    place = next(student.parameters()).device
    critic = _discriminator().to(place, memory_format=torch.channels_last)  # type: ignore[call-overload]
    learning = torch.optim.Adam(student.parameters(), rate, fused=True)
    judging = torch.optim.Adam(critic.parameters(), 2e-4, (0.5, 0.999), fused=True)
    for step in range(steps):
        squares = [practice(examples, size, rng, pasted=index % 2 == 1) for index in range(_BATCH)]
        batch = torch.from_numpy(np.stack(squares)).to(place, memory_format=torch.channels_last)
        real = batch[::2]
        with torch.autocast(place.type, torch.bfloat16, enabled=has_bfloat16(place)):
            _, colours, _, logit = student(batch[:, CUES])
            alpha = logit[::2].sigmoid()
            # The new background is another part of the scene, so only the seam gives it away.
            fake = alpha * colours[::2, :3] + (1 - alpha) * real[:, IMAGE].roll(1, 0)
            fooling = (critic(2 * fake - 1).float() - 1).square().mean()
            verdicts = critic(2 * torch.cat([fake.detach(), real[:, IMAGE]]) - 1).float().chunk(2)
        halvings = (_HALVINGS + 1) * step // steps
        loss = _imitation(logit, colours, batch) + _ADVERSARY * 2**halvings * fooling
        learning.param_groups[0]["lr"] = rate * min((step + 1) / 20, 1, 2 * (1 - step / steps))
        learning.zero_grad()
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(student.parameters(), 1)
        learning.step()
        judging.zero_grad()
        torch.autograd.backward(verdicts[0].square().mean() + (verdicts[1] - 1).square().mean())
        judging.step()
        if progress:
            progress(step + 1, (step + 1) / steps)


def _imitation(logit: Tensor, colours: Tensor, batch: Tensor) -> Tensor:
    alpha = batch[:, ALPHA, None].clamp(0, 1)
    weight = batch[:, WEIGHT, None]
    error = weight * (logit.sigmoid() - alpha)
    entropy = nn.functional.binary_cross_entropy_with_logits(logit, alpha, weight)
    colour_error = (weight * alpha * (colours[:, :3] - batch[:, FRONT]).abs()).mean()
    # Outside the subject, the background is what the frame shows.
    behind_error = (weight * (alpha < 0.02) * (colours[:, 3:] - batch[:, IMAGE]).abs()).mean()
    return (
        error.abs().mean() + 0.5 * entropy + slope_error(error) + 2 * (colour_error + behind_error)
    )
