"""The person model as a training run sees it."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from figureground.training.composites.batches import SeededBatches
from figureground.training.export import export_graph
from figureground.training.layers import soft_overlap
from figureground.training.people.examples import make_example
from figureground.training.people.network import PersonNetwork, with_encoder
from figureground.training.run import Recipe
from figureground.training.sheets import write_sheet
from figureground.vision.people import FORMAT, STRIDE

_SIZES = (160, 192, 160, 224)
_VALIDATION_BATCHES = 12

Batch = tuple[Tensor, Tensor, Tensor]


class Batches(SeededBatches[Batch]):
    """Each step's `make_example`s, with the pixels of `count` of 160x160."""

    def __getitem__(self, step: int) -> Batch:
        canvas, count = self.canvas(step, _SIZES)
        examples = [make_example(canvas) for _ in range(count)]
        images, alphas, crowded = (
            torch.from_numpy(np.stack(p)) for p in zip(*examples, strict=True)
        )
        return images.permute(0, 3, 1, 2) / 255, alphas[:, None].clamp(0, 1), crowded


def people_recipe(encoder: str) -> Recipe:
    """The recipe that starts from the ResNet-18 named `encoder`."""
    return Recipe(lambda: with_encoder(encoder), Batches, _loss, _validate, _export, origin=encoder)


def _loss(network: PersonNetwork, batch: Batch) -> Tensor:
    images, truth, crowded = (part.to(network.mean.device) for part in batch)
    logits = network(images).contiguous()
    # In a photo, a sure find far from the labelled person is likely a bystander.
    near = functional.interpolate(
        functional.max_pool2d(functional.max_pool2d(truth, 8), 3, 1, 1), scale_factor=8.0
    )
    weights = 1 - 0.8 * (crowded.view(-1, 1, 1, 1) & (near < 0.5) & (logits > 0))
    entropy = functional.binary_cross_entropy_with_logits(logits, truth, weights)
    overlap = soft_overlap(weights * logits.sigmoid(), truth, 100)
    return entropy + 0.3 * (1 - overlap).mean()


def _validate(network: PersonNetwork, batches: Batches, picture: Path) -> dict[str, float]:
    """The pooled IoU. The picture's rows are image, truth and what was found."""
    both = either = 0
    for index in reversed(range(_VALIDATION_BATCHES)):
        images, truth, _ = batches[index]
        found = network(images.to(network.mean.device)).sigmoid().cpu()
        both += int(((found > 0.5) & (truth > 0.5)).sum())
        either += int(((found > 0.5) | (truth > 0.5)).sum())
    write_sheet(picture, [row.permute(0, 2, 3, 1) for row in (images, truth, found)])
    return {"iou": both / max(either, 1)}


def _export(network: PersonNetwork, path: Path, settings: Mapping[str, object]) -> None:
    example = torch.rand(1, 3, 2 * STRIDE, 3 * STRIDE)
    graph = export_graph(nn.Sequential(network, nn.Sigmoid()), example, [2, 3], compact=True)
    FORMAT.save(path, [graph], settings)
