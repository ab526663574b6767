"""From the workers' drafts to the batches that are learned from."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import torch

from figureground.training.matting.batches import Batch, Draft
from figureground.training.matting.cues import PersonPlan, with_person_cue

_ECHOES = 6  # earlier batches that join each new one on a GPU
_KEPT = 96  # batches of each kind and size to draw those from; each take holds about 5 MB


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
    """Finished batches. A GPU learns faster than takes are made, so it sees each several times.

    That is data echoing (Choi et al., 2019).
    """
    rng = np.random.default_rng(0)
    kept: dict[object, deque[Batch]] = defaultdict(lambda: deque(maxlen=_KEPT))
    for draft in drafts:
        batch, is_bare = finish(draft, device)
        if device.type != "cpu":
            alike = kept[is_bare, batch.frames.shape]
            alike += batch, batch.mirrored()
            batch = joined([batch, *(alike[at] for at in rng.integers(len(alike), size=_ECHOES))])
        yield Lesson(batch, is_bare)


def joined(batches: list[Batch]) -> Batch:
    return Batch(*(torch.cat(own) for own in zip(*batches, strict=True)))
