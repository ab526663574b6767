"""Errors and pictures on subjects and backgrounds that training never sees."""

from pathlib import Path

import numpy as np

from figureground.training.matting.batches import Batches
from figureground.training.matting.losses import coarse_loss, refiner_loss
from figureground.training.matting.network import MattingNetwork
from figureground.training.sheets import write_sheet

_BATCHES = 12


def validate(network: MattingNetwork, batches: Batches, picture: Path) -> dict[str, float]:
    """Mean alpha errors. The picture's rows are frame, plate, person, truth and result."""
    errors = []
    for batch in (batches[index] for index in range(_BATCHES)):
        coarse_error = coarse_loss(network.coarse_for(is_bare=batch.is_bare), batch)[1]
        edge_error = refiner_loss(network, batch)[1]
        errors.append((float(coarse_error), float(edge_error)))
    shown = batches[0]
    cues = shown.cues.permute(0, 3, 1, 2).to(next(network.parameters()).device)
    found = network.coarse_for(is_bare=shown.is_bare)(cues)[0].sigmoid().permute(0, 2, 3, 1).cpu()
    rows = [shown.cues[..., :3], shown.cues[..., 3:6] * shown.cues[..., 6:7], shown.cues[..., 7:8]]
    write_sheet(picture, [*rows, shown.truth[..., :1], found])
    coarse, edge = np.mean(errors, axis=0)
    return {"coarse_error": float(coarse), "edge_error": float(edge)}
