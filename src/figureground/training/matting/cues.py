"""The person cue of a take, as the follower would give it: real answers, fresh or carried by flow.

A worker plans which frames the person network sees, and finds the flow. The network then runs on
the device that trains.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from figureground._core.types import Floats, Pixels
from figureground.matting.model import STALE, freshness
from figureground.training.composites.canvas import Canvas, blur
from figureground.training.matting.takes import FRAMES, Take
from figureground.training.people.importing import import_people
from figureground.training.people.network import PersonNetwork
from figureground.training.run import has_bfloat16
from figureground.vision.people.model import SHIPPED_MODEL, STRIDE
from figureground.vision.people.propagation import Propagator
from figureground.vision.resample import resize

_KEYFRAMES = 3  # of a take, at the most


class PersonPlan(NamedTuple):
    """Arrays for one take, or tensors for N.

    Attributes
    ----------
    views
        (keyframes, 3, side, side): what the person network is shown.
    keys
        (T,): the view that each frame has its answer from, or -1 if the network is not asked.
    places
        (T, H, W, 2): where in the keyframe each pixel was.
    """

    views: Any
    keys: Any
    places: Any


def plan_person_cue(
    canvas: Canvas, take: Take, small: list[Pixels], alphas: Floats, zoom: float
) -> tuple[np.ndarray, PersonPlan]:
    """The cue's two planes (T, 2, H, W), less the network's answers, and how to get those."""
    side = len(small[0])
    view = (STRIDE * round(zoom * side / STRIDE),) * 2
    person = np.zeros((FRAMES, 2, side, side), np.float16)
    plan = PersonPlan(
        np.zeros((_KEYFRAMES, 3, *view), np.uint8),
        np.full(FRAMES, -1),
        np.zeros((FRAMES, side, side, 2), np.float32),
    )
    if not take.needs_people and canvas.sometimes(0.75):
        if not take.covered.all():
            # Across a thin gap in the plate, the last matte stands in.
            person[1:, 0] = alphas[:-1]
            person[1:, 1] = STALE
        return person, plan
    if canvas.sometimes(0.7):
        person[:, 0] = _around_loose_hair(canvas, alphas)
    keyframes = sorted({0, *canvas.rng.integers(FRAMES, size=_KEYFRAMES - 1).tolist()})
    for key, (first, last) in enumerate(zip(keyframes, [*keyframes[1:], FRAMES], strict=True)):
        plan.views[key] = resize(take.frames[first], view).transpose(2, 0, 1)
        plan.keys[first:last] = key
        propagator = Propagator(small[first])
        for frame in range(first, last):
            if frame > first:
                propagator.advance(small[frame])
            plan.places[frame] = propagator.places
            person[frame, 1] = freshness(propagator.mismatch)
    return person, plan


def _around_loose_hair(canvas: Canvas, alphas: Floats) -> Floats:
    """The network takes real flying hair as one mass, gaps and all, but overlooks ours."""
    reach = canvas.rng.uniform(3, 6)
    least = canvas.rng.uniform(0.2, 0.4) + 0.04 * canvas.field(5)[:: canvas.zoom, :: canvas.zoom]
    masses = []
    for alpha in alphas.astype(np.float32):
        is_soft = (alpha > 0.04) & (alpha < 0.9)
        loose = np.clip((blur(is_soft.astype(np.float32), reach) - least) / 0.12, 0, 1)
        solid = np.minimum(alpha, 6 * blur(loose, 3 * reach))
        masses.append(blur(np.maximum(loose, solid), reach / 2))
    return np.stack(masses)


@torch.no_grad()
def with_person_cue(person: Tensor, plan: PersonPlan) -> Tensor:
    """The cue's planes (N, T, 2, H, W) with the answers that `plan` asks for."""
    count, _, _, side, _ = person.shape
    device = person.device
    is_asked = (plan.keys >= 0)[..., None, None]
    if not is_asked.any():
        return person
    keys = _KEYFRAMES * torch.arange(count, device=device)[:, None] + plan.keys
    shown, order = keys.where(plan.keys >= 0, keys[plan.keys >= 0][0]).unique(return_inverse=True)
    views = plan.views.flatten(0, 1)[shown].contiguous(memory_format=torch.channels_last) / 255
    with torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device)):
        answers = _person_network(device)(views).person.sigmoid()
    grid = (2 * plan.places.flatten(0, 1) + 1) / side - 1
    carried = functional.grid_sample(
        answers[order.flatten()], grid, padding_mode="border", align_corners=False
    )
    least = person[:, :, 0]
    answer = torch.maximum(carried.view_as(least) * is_asked, least)
    return torch.stack([answer.to(person.dtype), person[:, :, 1]], 2)


@cache
def _person_network(device: torch.device) -> PersonNetwork:
    return import_people(SHIPPED_MODEL).to(device)
