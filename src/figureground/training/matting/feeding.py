"""From the workers' drafts to the batches that are learned from."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import torch

from figureground.training.matting.batches import Batch, Batches, Draft
from figureground.training.matting.cues import PersonPlan, with_person_cue

_KEPT = 160  # takes of each kind and size; each holds about 5 MB
_FRAMES_SEEN = {"cpu": 12, "cuda": 36}  # for each new take
# The frames of a take are much alike, so most steps learn from single ones, of more takes.
_LENGTHS = 1, 1, 1, 4


class Lesson(NamedTuple):
    """A batch on the device, and whether it is for the networks that have no plate."""

    batch: Batch
    is_bare: bool


def finish(draft: Draft, device: torch.device) -> Lesson:
    """Move a draft to the device, and let the person network see it there."""
    batch = Batch(*(part.to(device, non_blocking=True) for part in draft.batch))
    plan = PersonPlan(*(part.to(device, non_blocking=True) for part in draft.plan))
    return Lesson(batch._replace(person=with_person_cue(batch.person, plan)), draft.is_bare)


def feed(drafts: Iterable[Draft], device: torch.device) -> Iterator[Lesson]:
    """A lesson for each draft, from excerpts of the latest takes that are like it.

    Takes are costly to make, so each is seen several times: data echoing (Choi et al., 2019).
    """
    kept: dict[object, deque[Batch]] = {}
    for draft in drafts:
        batch, is_bare = finish(draft, device)
        room = _batches_kept(len(batch.frames))
        alike = kept.setdefault((is_bare, batch.frames.shape), deque(maxlen=room))
        alike.append(batch)
        rng = np.random.default_rng(draft.step)
        length = _LENGTHS[draft.turn % len(_LENGTHS)]
        chosen = rng.integers(len(alike), size=_FRAMES_SEEN[device.type] // length)
        yield Lesson(joined([_excerpt(alike[at], length, rng) for at in chosen]), is_bare)


def steps_recalled(batches: Batches) -> int:
    """How far back `feed` draws."""
    return batches.period * _batches_kept(batches.count)


def _batches_kept(takes: int) -> int:
    return math.ceil(_KEPT / takes)


def _excerpt(batch: Batch, length: int, rng: np.random.Generator) -> Batch:
    """`length` frames in a row, and half of the tiles."""
    frames, tiles = batch.true_tiles.shape[1:3]
    frame, tile = rng.integers([frames - length + 1, tiles // 2 + 1]).tolist()
    excerpt = batch.excerpt(slice(frame, frame + length), slice(tile, tile + tiles // 2))
    return excerpt.mirrored() if rng.random() < 0.5 else excerpt


def joined(batches: list[Batch]) -> Batch:
    return Batch(*(torch.cat(own) for own in zip(*batches, strict=True)))
