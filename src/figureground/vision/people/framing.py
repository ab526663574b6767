"""Which part of a picture the network is shown: its cost is fixed, so a crop gains detail."""

import cv2
import numpy as np
from numpy.typing import ArrayLike

from figureground._core.types import Box, Mask

# Chosen by hand.
_CONTEXT = 0.14  # on each side, of a box's size; a chair is told from a coat by what is around it
_LEAST_CONTEXT = 0.03  # of the picture's shorter side
_LEAST_ASPECT = 0.6  # a crop's shorter side over its longer
_WORTH_CROPPING = 0.75  # of the picture


def whole(shape: tuple[int, ...]) -> Box:
    return 0, 0, shape[1], shape[0]


def box_around(mask: Mask, shape: tuple[int, ...]) -> Box:
    """A box with some context around `mask`, in a picture of `shape` that the mask spans."""
    if not mask.any():
        return whole(shape)
    scale = np.tile(np.divide(shape[1::-1], mask.shape[::-1]), 2)
    box = with_context(np.multiply(cv2.boundingRect(mask.view(np.uint8)), scale), shape)
    return whole(shape) if box[2] * box[3] > _WORTH_CROPPING * shape[0] * shape[1] else box


def with_context(box: ArrayLike, shape: tuple[int, ...]) -> Box:
    """A box (x, y, w, h) grown, within a picture of `shape`."""
    corner, extent = np.reshape(box, (2, 2))
    margin = _CONTEXT * np.sqrt(extent.prod()) + _LEAST_CONTEXT * min(shape[:2])
    # A slim crop would show too little of the scene.
    margins = np.maximum(margin, (_LEAST_ASPECT * extent.max() - extent) / 2)
    left, top = np.maximum(corner - margins, 0).astype(int).tolist()
    right, bottom = (
        np.minimum(np.ceil(corner + extent + margins), shape[1::-1]).astype(int).tolist()
    )
    return left, top, right - left, bottom - top
