"""Training only the layers that find heads and palms, which need many more poses than outlines do.

The rest is fixed, so its features are worked out once and learned from several times.
"""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from figureground.training.people.batches import Batch, Batches
from figureground.training.people.exporting import export_people
from figureground.training.people.importing import import_people
from figureground.training.people.losses import part_loss
from figureground.training.people.network import PersonNetwork
from figureground.training.people.recipe import ready_to_train
from figureground.training.run import Recipe
from figureground.training.sheets import write_sheet

_ECHOES = 6  # earlier batches that are learned from beside each new one
_KEPT = 600  # batches to draw those from, of about 3 MB each
_ANCHOR = 2.0  # the weight that holds the embeddings as they were; they share these layers
_VALIDATION_BATCHES = 40


class Lesson(NamedTuple):
    """A batch as `PersonNetwork.encode` leaves it, with the heat maps and embeddings to give."""

    patches: Tensor
    meaning: Tensor
    heat: Tensor
    embeddings: Tensor


def parts_recipe(model: Path) -> Recipe:
    """The recipe that trains these layers of `model` further, and leaves its outlines alone."""
    return Recipe(
        partial(import_people, model),
        partial(Batches, tracked=3),
        _loss,
        _validate,
        export_people,
        ready_to_train,
        feed=lambda batches, device: _feed(batches, import_people(model).to(device)),
    )


def _feed(batches: Iterable[Batch], teacher: PersonNetwork) -> Iterator[list[Lesson]]:
    """Each step's lessons, one for each size of picture."""
    rng = np.random.default_rng(0)
    kept: deque[Lesson] = deque(maxlen=_KEPT)
    for batch in batches:
        kept.append(_lesson(batch, teacher))
        by_size = defaultdict(list)
        for index in -1, *rng.integers(len(kept), size=_ECHOES):
            by_size[kept[index].heat.shape[2:]].append(kept[index])
        yield [
            Lesson(*(torch.cat(own).float() for own in zip(*alike, strict=True)))
            for alike in by_size.values()
        ]


@torch.no_grad()
def _lesson(batch: Batch, teacher: PersonNetwork) -> Lesson:
    """Where a label does not know of a part, the teacher's answer stands."""
    batch = Batch(*(part.to(teacher.unfold.weight.device) for part in batch))
    features = teacher.encode(batch.images)
    logits, embeddings = teacher.find_parts(*features)
    heat = torch.where(batch.heat_known > 0, batch.heat, logits.sigmoid())
    return Lesson(*(part.half() for part in (*features, heat, embeddings)))


def _loss(network: PersonNetwork, lessons: list[Lesson]) -> Tensor:
    losses = []
    for lesson in lessons:
        logits, embeddings = network.find_parts(lesson.patches, lesson.meaning)
        loss = part_loss(logits, lesson.heat, torch.ones_like(logits))
        loss = loss + _ANCHOR * functional.mse_loss(embeddings, lesson.embeddings)
        losses.append(len(logits) * loss)
    return torch.stack(losses).sum() / sum(len(lesson.heat) for lesson in lessons)


def _validate(network: PersonNetwork, batches: Batches, picture: Path) -> dict[str, float]:
    """The share of palms' heat maps that peak on a palm. The rows are image, truth and result."""
    hits = []
    for index in range(_VALIDATION_BATCHES):
        batch = batches[index]
        features = network.encode(batch.images.to(network.unfold.weight.device))
        found = network.find_parts(*features)[0].sigmoid().cpu()
        truth = batch.heat[:, 1:].flatten(2)
        peaks = (found * batch.heat_known)[:, 1:].flatten(2).argmax(2, keepdim=True)
        hits.append((truth.gather(2, peaks)[..., 0] > 0.1)[truth.amax(2) > 0.5])
    heats = (functional.interpolate(one, batch.images.shape[2:]) for one in (batch.heat, found))
    write_sheet(picture, [row.permute(0, 2, 3, 1) for row in (batch.images, *heats)])
    return {"palms_found": float(torch.cat(hits).float().mean().nan_to_num())}
