"""What the person network is taught: who is a person, which one, and where their parts are."""

import torch
from torch import Tensor
from torch.nn import functional

from figureground.training.layers import soft_overlap
from figureground.training.people.batches import Batch
from figureground.training.people.network import Answer
from figureground.vision.people.segmentation import SAME_PERSON

_FORGIVENESS = 0.3  # q of the generalised cross-entropy (Zhang and Sabuncu, 2018)
_OUTLINES = 5.0  # weights of the losses, chosen by hand
_EXACT_EDGES = 3.0
_PARTS = 0.7
_SEPARATION = 0.12
_MOST_PEOPLE = 16  # of one picture, who are told apart
_MARGIN = 0.4  # by which an embedding must be on the right side of `SAME_PERSON`


def total_loss(answer: Answer, batch: Batch) -> Tensor:
    loss = _person_loss(answer.person, batch) + _PARTS * part_loss(
        answer.parts, batch.heat, batch.heat_known
    )
    return loss + _SEPARATION * _separation_loss(answer.embeddings, batch.people)


def _person_loss(logits: Tensor, batch: Batch) -> Tensor:
    probability = logits.sigmoid()
    # Some labels are wrong, so one that the network firmly disputes counts for little.
    agreement = 1 - (probability.detach() - batch.alphas).abs()
    weights = batch.known * torch.where(batch.is_exact, 1, agreement**_FORGIVENESS)
    # Outlines, thin limbs and gaps differ from their surroundings (Wei et al., 2020).
    around = functional.avg_pool2d(batch.alphas, 8)
    around = functional.avg_pool2d(around, 3, 1, 1, count_include_pad=False)
    around = functional.interpolate(around, scale_factor=8.0, mode="bilinear")
    weights = weights * (1 + _OUTLINES * (around - batch.alphas).abs())
    entropy = functional.binary_cross_entropy_with_logits(logits, batch.alphas, weights)
    overlap = soft_overlap(batch.known * probability, batch.known * batch.alphas, 200)
    edges = (batch.is_exact * batch.known * (probability - batch.alphas).abs()).mean()
    return entropy + 0.3 * (1 - overlap).mean() + _EXACT_EDGES * edges


def part_loss(logits: Tensor, heat: Tensor, known: Tensor) -> Tensor:
    """The quality focal loss (Li et al., 2020), which the many easy cells do not swamp."""
    entropy = functional.binary_cross_entropy_with_logits(logits, heat, reduction="none")
    focus = (logits.sigmoid() - heat).square()
    return (known * focus * entropy).sum() / (heat.sum() + 10 * len(logits))


def _separation_loss(embeddings: Tensor, people: Tensor) -> Tensor:
    """Each cell lies near its own person's mean embedding, and far from the others'."""
    numbers = torch.arange(1, _MOST_PEOPLE + 1, device=people.device)
    members = (people.flatten(2) == numbers[:, None]).float()  # (N, person, cell)
    areas = members.sum(2, keepdim=True)
    shares = members / areas.clamp(1)
    cells = embeddings.flatten(2)[:, None]
    means = (shares[:, :, None] * cells).sum(3, keepdim=True)
    distances = (means - cells).square().sum(2)
    border = SAME_PERSON + _MARGIN * (1 - 2 * members)
    entropy = functional.binary_cross_entropy_with_logits(
        4 * (border**2 - distances), members, reduction="none"
    )
    # A small person counts as much as a large one.
    is_present = areas > 0
    weights = shares.sum(1, keepdim=True) * is_present / is_present.sum(1, keepdim=True).clamp(1)
    return (entropy * weights).sum() / len(embeddings)
