"""Errors and pictures on subjects and backgrounds that training never sees."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from figureground.matting.model import COVERAGE, PERSON
from figureground.training.matting.answering import by_frame, cues_of
from figureground.training.matting.batches import Batches
from figureground.training.matting.feeding import finish
from figureground.training.matting.losses import losses
from figureground.training.matting.network import MattingNetwork
from figureground.training.sheets import write_sheet

_BATCHES = 6


def validate(network: MattingNetwork, batches: Batches, picture: Path) -> dict[str, float]:
    """Mean alpha errors. The picture's rows are frame, plate, person, truth and result."""
    device = next(network.parameters()).device
    errors = defaultdict(list)
    for index in reversed(range(_BATCHES)):
        lesson = finish(batches[index], device)
        found = losses(network, lesson)
        prefix = "bare_" * lesson.is_bare
        errors[f"{prefix}coarse_error"].append(float(found.coarse_error))
        errors[f"{prefix}edge_error"].append(float(found.edge_error))
    count, frames = lesson.batch.frames.shape[:2]
    cues = cues_of(lesson.batch)
    alpha = network.pair_for(is_bare=lesson.is_bare)[0](cues, frames=frames).alpha
    truth = by_frame(lesson.batch.truth)[:, 3:4]
    frame, plate = cues[:, :COVERAGE].chunk(2, 1)
    rows = [frame, plate * cues[:, [COVERAGE]], cues[:, [PERSON]], truth, alpha]
    write_sheet(picture, [row[-count:].permute(0, 2, 3, 1) for row in rows])
    return {name: float(np.mean(own)) for name, own in sorted(errors.items())}
