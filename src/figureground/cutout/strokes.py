"""Strokes of a round brush, and painted patches."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from figureground._core.checks import as_mask
from figureground._core.errors import UsageError
from figureground._core.types import Mask, Pixels

# Limits in pixels, far beyond any photo's needs, that keep OpenCV's drawing from overflowing.
_FARTHEST = 100_000
_WIDEST = 5000


class Stroke(NamedTuple):
    """A line of a round brush, which labels pixels for sure.

    Parameters
    ----------
    points
        The (x, y) of its corners, in pixels; one point makes a dot.
    keep
        True marks the object, and False the background.
    radius
        Of the brush, in pixels.

    Examples
    --------
    >>> stroke = Stroke([(480, 250), (490, 350)], keep=True)
    >>> print(grabcut(read_image("photo.png"), strokes=[stroke])[250, 480])
    True
    """

    points: Sequence[Sequence[float]]
    keep: bool
    radius: float = 5

    def draw(self, canvas: Pixels, value: int) -> None:
        """Paint the stroke with `value` on a uint8 (H, W) `canvas`, in place."""
        try:
            points = np.array(self.points, float).reshape(len(self.points), 2)
            radius = float(self.radius)
        except (TypeError, ValueError) as error:
            raise UsageError("a stroke has a list of (x, y) points, and a radius.") from error
        if not (len(points) and np.abs(points).max() < _FARTHEST and 0 < radius <= _WIDEST):
            raise UsageError(
                f"a stroke needs a point near the picture, and a radius up to {_WIDEST}."
            )
        line = np.rint(np.vstack([points[:1], points])).astype(np.int32)
        cv2.polylines(canvas, [line], False, value, max(1, round(2 * radius)))


class Patch(NamedTuple):
    """Strokes that are already painted.

    Parameters
    ----------
    mask
        bool (H, W) of the photo's size: the pixels that are marked.
    keep
        True marks the object, and False the background.

    Examples
    --------
    >>> painted = np.zeros((540, 960), bool)
    >>> painted[250:350, 480:490] = True
    >>> print(grabcut(read_image("photo.png"), strokes=[Patch(painted, keep=True)])[300, 485])
    True
    """

    mask: Mask
    keep: bool

    def draw(self, canvas: Pixels, value: int) -> None:
        """Paint the patch with `value` on a uint8 (H, W) `canvas`, in place."""
        canvas[as_mask(self.mask, canvas.shape, "mask")] = value


Mark = Stroke | Patch
