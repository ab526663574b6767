"""Strokes of a round brush, and painted patches."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from figureground._core.checks import as_mask
from figureground._core.errors import UsageError
from figureground._core.types import Mask, Pixels

_FARTHEST = 100_000  # pixels
_WIDEST = 5000


class Stroke(NamedTuple):
    """A line through (x, y) `points` that marks pixels to `keep` or else to remove."""

    points: Sequence[Sequence[float]]
    keep: bool
    radius: float = 5

    def draw(self, canvas: Pixels, value: int) -> None:
        """Paint the stroke on a uint8 (H, W) array."""
        try:
            points, radius = (
                np.array(self.points, float).reshape(len(self.points), 2),
                float(self.radius),
            )
        except (TypeError, ValueError) as error:
            raise UsageError("a stroke has a list of (x, y) points, and a radius.") from error
        if not (len(points) and np.abs(points).max() < _FARTHEST and 0 < radius <= _WIDEST):
            raise UsageError(
                f"a stroke needs a point near the picture, and a radius up to {_WIDEST}."
            )
        line = np.rint(np.vstack([points[:1], points])).astype(np.int32)
        cv2.polylines(canvas, [line], False, value, max(1, round(2 * radius)))


class Patch(NamedTuple):
    """Strokes that are already painted: the true pixels of a bool (H, W) `mask`."""

    mask: Mask
    keep: bool

    def draw(self, canvas: Pixels, value: int) -> None:
        """Paint the patch on a uint8 (H, W) array."""
        canvas[as_mask(self.mask, canvas.shape, "a patch")] = value


Mark = Stroke | Patch
