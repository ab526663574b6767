"""What the user has said of a photo: a box, labels, and strokes."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import ArrayLike

from figureground._core.checks import as_box
from figureground._core.types import Box, Pixels
from figureground.cutout.labels import BACKGROUND, FOREGROUND, PROBABLE_FOREGROUND, as_labels
from figureground.cutout.strokes import Mark

_STROKE_MARGIN = 0.1  # of the box's side, beyond a stroke that leaves the box; chosen by hand
_BOX_FILL = 0.8  # labels that fill this share of their bounding box are a box too; chosen by hand


class Markup:
    """The labels that a start and some strokes give.

    Attributes
    ----------
    labels
        uint8 (H, W) of the four labels.
    painted
        The same for the strokes alone; all else is probable.
    box
        Holds all that is not sure background.
    is_box
        Whether the start was a box, which says more than its labels do.
    """

    def __init__(
        self, shape: tuple[int, int], box: Sequence[float] | None, mask: ArrayLike | None
    ) -> None:
        unlabelled = np.full(shape, PROBABLE_FOREGROUND, np.uint8)
        self._start = unlabelled if mask is None else as_labels(mask, shape)
        if box is not None:
            outside = self._start != FOREGROUND
            outside[_slices(as_box(box, *shape))] = False
            np.copyto(self._start, BACKGROUND, where=outside)
        self._start_box: Box = (
            cv2.boundingRect(self._start) if self._start.any() else (0, 0, *shape[::-1])
        )
        filled = np.count_nonzero(self._start) > _BOX_FILL * self._start_box[2] * self._start_box[3]
        is_rectangle = filled and self._start_box[2:] != shape[::-1]
        self.is_box = box is not None or mask is None or is_rectangle
        self.clear()

    def clear(self) -> None:
        """Take all strokes off."""
        self.labels = self._start.copy()
        self.box = self._start_box
        self.painted: Pixels | None = None

    def paint(self, stroke: Mark) -> None:
        """Add a stroke. One that keeps something outside the box widens the box."""
        label = FOREGROUND if stroke.keep else BACKGROUND
        stroke.draw(self.labels, label)
        if self.painted is None:
            self.painted = np.full_like(self.labels, PROBABLE_FOREGROUND)
        stroke.draw(self.painted, label)
        if not (stroke.keep and self.labels.any()):
            return
        x, y, width, height = self.box
        left, top, across, down = cv2.boundingRect(self.labels)
        margin = round(_STROKE_MARGIN * np.sqrt(width * height))
        right = left + across + margin if left + across > x + width else x + width
        bottom = top + down + margin if top + down > y + height else y + height
        left = left - margin if left < x else x
        top = top - margin if top < y else y
        wider = as_box((left, top, right - left, bottom - top), *self.labels.shape)
        if wider != self.box:
            kept = self.labels[_slices(self.box)].copy()
            self.labels[_slices(wider)] = self.painted[_slices(wider)]
            self.labels[_slices(self.box)] = kept
            self.box = wider


def _slices(box: Box) -> tuple[slice, slice]:
    x, y, width, height = box
    return np.s_[y : y + height, x : x + width]
