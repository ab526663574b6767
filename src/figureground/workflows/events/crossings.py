"""Counting how often a figure crosses a line, and which way."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from figureground._core.errors import UsageError
from figureground._core.types import Box
from figureground.files.regions import parse_box
from figureground.vision.boxes import centre

DIRECTIONS = ("rightward", "leftward", "downward", "upward")
_CLEARANCE = 0.1  # of a figure's length; nearer the line, its box's jitter would count


class Line(NamedTuple):
    """From `start` to `start` + `run`. `normal` points right or, across a level line, down."""

    start: np.ndarray
    run: np.ndarray
    normal: np.ndarray
    directions: Sequence[str]  # along the normal, and against it


def as_line(ends: Sequence[float] | str) -> Line:
    """From x1, y1, x2 and y2."""
    try:
        start, end = np.array(parse_box(ends) if isinstance(ends, str) else ends, float).reshape(
            2, 2
        )
    except TypeError, ValueError:
        start = end = np.zeros(2)
    run = end - start
    if not 0 < np.hypot(*run) < np.inf:
        raise UsageError(f"`line` is X1,Y1,X2,Y2, two different points in pixels, not {ends!r}.")
    normal = np.array([run[1], -run[0]]) / np.hypot(*run)
    axis = int(np.abs(normal).argmax())
    return Line(start, run, normal * np.sign(normal[axis]), DIRECTIONS[2 * axis : 2 * axis + 2])


class Crossings:
    """Follows the middle of one figure's box."""

    def __init__(self, line: Line) -> None:
        self.counts: Counter[str] = Counter()
        self._line = line
        self._last: np.ndarray | None = None  # where it last was clear of the line

    def update(self, box: Box) -> None:
        line = self._line
        place = centre(box) - line.start
        distance = place @ line.normal
        if abs(distance) < _CLEARANCE * max(box[2:]):
            return
        if self._last is not None and (before := self._last @ line.normal) * distance < 0:
            crossed_at = self._last + (place - self._last) * before / (before - distance)
            if 0 <= crossed_at @ line.run <= line.run @ line.run:
                self.counts[line.directions[int(distance < 0)]] += 1
        self._last = place
