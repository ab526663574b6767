"""What the user has said of a photo: a box, labels, and strokes."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import ArrayLike

from figureground._core.checks import as_box
from figureground._core.types import Box, Pixels
from figureground.cutout.labels import BACKGROUND, FOREGROUND, PROBABLE_FOREGROUND, as_labels
from figureground.cutout.strokes import Mark

_ROOM = 0.1  # of the box's side, beyond a stroke that leaves the box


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
        unsaid = np.full(shape, PROBABLE_FOREGROUND, np.uint8)
        self._start = unsaid if mask is None else as_labels(mask, shape)
        if box is not None:
            outside = self._start != FOREGROUND
            outside[_slices(as_box(box, *shape))] = False
            np.copyto(self._start, BACKGROUND, where=outside)
        self._first: Box = (
            cv2.boundingRect(self._start) if self._start.any() else (0, 0, *shape[::-1])
        )
        filled = np.count_nonzero(self._start) > 0.8 * self._first[2] * self._first[3]
        # Labels that leave a rectangle open are a box too.
        self.is_box = box is not None or mask is None or (filled and self._first[2:] != shape[::-1])
        self.clear()

    def clear(self) -> None:
        """Take all strokes off."""
        self.labels, self.box = self._start.copy(), self._first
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
        room = round(_ROOM * np.sqrt(width * height))
        right = left + across + room if left + across > x + width else x + width
        bottom = top + down + room if top + down > y + height else y + height
        left, top = left - room if left < x else x, top - room if top < y else y
        wider = as_box((left, top, right - left, bottom - top), *self.labels.shape)
        if wider != self.box:
            kept = self.labels[_slices(self.box)].copy()
            self.labels[_slices(wider)] = self.painted[_slices(wider)]
            self.labels[_slices(self.box)], self.box = kept, wider


def _slices(box: Box) -> tuple[slice, slice]:
    x, y, width, height = box
    return np.s_[y : y + height, x : x + width]
