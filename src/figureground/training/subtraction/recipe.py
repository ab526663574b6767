"""The subtraction network as a training run sees it."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from figureground.background.model.change import FEATURES, FORMAT, STRIDE, describe
from figureground.training.composites.batches import SeededBatches
from figureground.training.export import export_graph
from figureground.training.layers import soft_overlap
from figureground.training.run import Recipe
from figureground.training.sheets import write_sheet
from figureground.training.subtraction.examples import make_example
from figureground.training.subtraction.network import SmallUNet
from figureground.vision.windows import Window

_SIZES = (128, 96, 128, 192, 96, 160)  # pixels a side, step by step in turn
_VALIDATION_BATCHES = 24


class Batches(SeededBatches[tuple[Tensor, Tensor]]):
    """Each step's features and truth, with the pixels of `count` of 128x128."""

    def __getitem__(self, step: int) -> tuple[Tensor, Tensor]:
        canvas, count = self.canvas(step, _SIZES)
        examples = [make_example(canvas) for _ in range(count)]
        features = [describe(one.cues, Window(0, 0, *canvas.shape)) for one in examples]
        truth = np.array([one[1:] for one in examples]).clip(0, 1)
        return torch.from_numpy(np.stack(features)), torch.from_numpy(truth)


def _predict(network: SmallUNet, features: Tensor) -> Tensor:
    device = next(network.parameters()).device
    logits: Tensor = network(features.to(device, memory_format=torch.channels_last))
    return logits


def _loss(network: SmallUNet, batch: tuple[Tensor, Tensor]) -> Tensor:
    logits = _predict(network, batch[0]).contiguous()
    truth = (3 * batch[1].to(logits.device) - 1).clamp(0, 1)
    entropy = functional.binary_cross_entropy_with_logits(logits, truth, reduction="none")
    # Each example's F-measure counts alike, or small figures would not be worth finding.
    overlap = soft_overlap(logits.sigmoid(), truth, 30)
    in_frame, in_plate = (3 * entropy.mean((2, 3)) + 0.5 * (1 - overlap)).mean(0)
    return in_frame + 0.5 * in_plate


def _validate(network: SmallUNet, batches: Batches, picture: Path) -> dict[str, float]:
    """Pooled F-measures. The picture's rows are frame, plate, truth and what was found."""
    both, either = torch.zeros(2), torch.zeros(2)
    for index in reversed(range(_VALIDATION_BATCHES)):
        features, truth = batches[index]
        found = _predict(network, features).sigmoid().cpu()
        both += ((found > 0.5) & (truth > 0.5)).sum((0, 2, 3))
        either += (found > 0.5).sum((0, 2, 3)) + (truth > 0.5).sum((0, 2, 3))
    frame = features[:, :3] + 0.5
    rows = [frame, frame - features[:, 3:6] / 2, truth[:, [1, 0, 0]], found[:, [1, 0, 0]]]
    write_sheet(picture, [row.permute(0, 2, 3, 1) for row in rows])
    return dict(zip(["frame_f", "plate_f"], (2 * both / either.clamp(1)).tolist(), strict=True))


def _export(network: SmallUNet, path: Path, settings: Mapping[str, object]) -> None:
    example = torch.rand(1, FEATURES, 2 * STRIDE, 3 * STRIDE)
    graph = export_graph(nn.Sequential(network, nn.Sigmoid()), {"input": example}, [2, 3])
    FORMAT.save(path, [graph], settings)


RECIPE = Recipe(lambda: SmallUNet(FEATURES, 2), Batches, _loss, _validate, _export)
