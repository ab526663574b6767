"""Errors and pictures on subjects and backgrounds that training never sees."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from figureground.media import write_image
from figureground.training.matting.batches import Batches
from figureground.training.matting.losses import coarse_loss, refiner_loss
from figureground.training.matting.network import MattingNetwork

_BATCHES = 12


@torch.no_grad()
def validate(network: MattingNetwork, batches: Batches, picture: Path) -> dict[str, float]:
    """Mean alpha errors. The picture's rows are frame, plate, true alpha and found alpha."""
    network.eval()
    errors = []
    for batch in (batches[index] for index in range(_BATCHES)):
        coarse_error = coarse_loss(network.coarse, batch)[1]
        edge_error = refiner_loss(network.coarse, network.refiner, batch)[1]
        errors.append((float(coarse_error), float(edge_error)))
    shown = batches[0]
    cues = shown.cues.permute(0, 3, 1, 2).to(next(network.parameters()).device)
    found = network.coarse(cues)[0].sigmoid().permute(0, 2, 3, 1).cpu()
    network.train()
    rows = [shown.cues[..., :3], shown.cues[..., 3:6] * shown.cues[..., 6:]]
    sheet = torch.cat([_strip(row) for row in (*rows, shown.truth[..., :1], found)])
    write_image(picture, (255 * sheet.clamp(0, 1)).byte().numpy())
    coarse, edge = np.mean(errors, axis=0)
    return {"coarse_error": float(coarse), "edge_error": float(edge)}


def _strip(images: Tensor) -> Tensor:
    return torch.cat(list(images.expand(-1, -1, -1, 3)), dim=1)
