"""Boxes around people: the .bb files of the trajectories' authors, and MOTChallenge's text."""

import logging
from pathlib import Path

import numpy as np

from figureground._core.errors import InputError
from figureground._core.types import Box, Floats
from figureground.media.limits import check_readable

_log = logging.getLogger(__name__)


def mot_line(frame: int, person: int, box: Box, score: float) -> str:
    """Frames and pixels count from 1. After the score come the class and the visibility."""
    x, y, width, height = box
    return f"{frame},{person},{x + 1},{y + 1},{width},{height},{score:.3f},1,1,-1\n"


def read_boxes(path: Path) -> list[Floats]:
    """For each frame in order, (N, 4) of left, top, right and bottom.

    A frame's line is a whole number, then those four and a confidence for each person.
    """
    check_readable(path)
    frames = []
    for number, line in enumerate(path.read_text("utf-8-sig", "replace").splitlines(), 1):
        first, *words = line.split() or [""]
        if not first.removeprefix("-").isdecimal():
            continue
        try:
            values = np.array(words, np.float32)
        except ValueError as error:
            raise InputError(
                f"{path}, line {number}: must hold numbers such as 12.5, and spaces."
            ) from error
        if spare := len(values) % 5:
            _log.warning(
                "%s, line %d: a box is five numbers; %d are left over.", path, number, spare
            )
        frames.append(values[: len(values) - spare].reshape(-1, 5)[:, :4])
    if not frames:
        raise InputError(f"{path}: has no line of a frame number and boxes, with spaces between.")
    return frames
