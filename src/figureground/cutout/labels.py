"""GrabCut's four labels, with OpenCV's values."""

import numpy as np
from numpy.typing import ArrayLike

from figureground._core.errors import UsageError
from figureground._core.jit import kernel
from figureground._core.types import Mask, Pixels

BACKGROUND, FOREGROUND, PROBABLE_BACKGROUND, PROBABLE_FOREGROUND = range(4)


def as_labels(mask: ArrayLike, shape: tuple[int, int]) -> Pixels:
    """A copy of the four labels; a bool mask gives the two probable ones."""
    array = np.asarray(mask)
    if array.shape not in (shape, (*shape, 1)) or array.dtype.kind not in "biu":
        raise UsageError(f"`mask` must be uint8 or bool {shape}, not {array.dtype} {array.shape}.")
    if array.min() < 0 or array.max() > PROBABLE_FOREGROUND:
        raise UsageError(
            "`mask` must hold the labels 0 to 3; for black and white, pass mask > 127."
        )
    labels = array.reshape(shape).astype(np.uint8, order="C")
    return labels + np.uint8(PROBABLE_BACKGROUND) if array.dtype == bool else labels


def is_object(labels: Pixels) -> Mask:
    """Where the label is foreground, sure or probable."""
    return (labels & 1).view(bool)


def relabel(labels: Pixels, mask: Mask) -> Pixels:
    """The sure labels as they are, and the probable ones from `mask`."""
    probable = labels >> 1
    return labels & ~probable | probable & mask.view(np.uint8)


def shrink_labels(labels: Pixels, ratio: int) -> Pixels:
    """A label for each block, so that a thin stroke is not lost.

    Any sure foreground makes a block so. Sure background does too, unless the block has both.
    """
    if ratio == 1:
        return labels.copy()
    small = np.empty([-(-side // ratio) for side in labels.shape], np.uint8)
    _pool(np.ascontiguousarray(labels), ratio, small)
    return small


@kernel
def _pool(labels: Pixels, ratio: int, small: Pixels) -> None:
    columns = np.empty(small.shape[1] * ratio, np.uint8)
    for y in range(len(small)):
        columns[:] = 0
        for row in range(y * ratio, min((y + 1) * ratio, len(labels))):
            for x in range(labels.shape[1]):
                columns[x] |= np.uint8(1 << np.uint8(labels[row, x]))
        for x in range(small.shape[1]):
            present = 0
            for step in range(ratio):
                present |= columns[x * ratio + step]
            sure = present & 3
            probable = PROBABLE_FOREGROUND if present & 8 else PROBABLE_BACKGROUND
            small[y, x] = sure - 1 if sure == 1 or sure == 2 else probable
