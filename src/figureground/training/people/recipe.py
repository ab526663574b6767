"""The person model as a training run sees it."""

from pathlib import Path

import torch
from torch import Tensor

from figureground.training.people.batches import Batch, Batches
from figureground.training.people.encoder import load_encoder
from figureground.training.people.exporting import export_people
from figureground.training.people.importing import import_people, unfold_norms
from figureground.training.people.losses import total_loss
from figureground.training.people.network import Answer, PersonNetwork
from figureground.training.run import Recipe
from figureground.training.sheets import write_sheet

_VALIDATION_BATCHES = 12


def people_recipe(encoder: str) -> Recipe:
    """The recipe that starts from the DINOv2 model named `encoder`."""
    return Recipe(
        lambda: PersonNetwork(load_encoder(encoder)),
        Batches,
        _loss,
        _validate,
        export_people,
        ready_to_train,
        origin=encoder,
    )


def ready_to_train(path: Path, batches: Batches) -> PersonNetwork:
    network = import_people(path)
    unfold_norms(network, (batches[step].images for step in range(4)))
    return network.train()


def _loss(network: PersonNetwork, batch: Batch) -> Tensor:
    batch = Batch(*(part.to(network.unfold.weight.device, non_blocking=True) for part in batch))
    return total_loss(network(batch.images), batch)


def _validate(network: PersonNetwork, batches: Batches, picture: Path) -> dict[str, float]:
    """The pooled IoU and the loss. The picture's rows are image, truth, people and parts found."""
    both = either = loss = 0.0
    for index in reversed(range(_VALIDATION_BATCHES)):
        batch = batches[index]
        answer = network(batch.images.to(network.unfold.weight.device))
        answer = Answer(*(part.cpu() for part in answer))
        found = answer.person > 0
        truth = batch.alphas > 0.5
        both += float((batch.known * (found & truth)).sum())
        either += float((batch.known * (found | truth)).sum())
        loss += float(total_loss(answer, batch)) / _VALIDATION_BATCHES
    heat = torch.nn.functional.interpolate(answer.parts.sigmoid(), batch.images.shape[2:])
    wanted = torch.where(batch.known > 0, batch.alphas, 0.5)
    rows = batch.images, wanted, answer.person.sigmoid(), heat
    write_sheet(picture, [row.permute(0, 2, 3, 1) for row in rows])
    return {"iou": both / max(either, 1), "loss": loss}
