"""The size at which backgrounds are modelled."""

import math

import cv2
import numpy as np

from figureground._core.types import Mask

_WORKING_PIXELS = 240_000  # a little over 640x360


def working_ratio(shape: tuple[int, ...]) -> int:
    """How many times a frame of this shape is shrunk."""
    return math.ceil(math.sqrt(shape[0] * shape[1] / _WORKING_PIXELS))


def enlarge(small: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """A picture at the working size, stretched back over a frame of this shape."""
    ratio = working_ratio(shape)
    if ratio == 1:
        return small
    return cv2.resize(small, None, fx=ratio, fy=ratio)[: shape[0], : shape[1]]


def enlarge_mask(small: Mask, shape: tuple[int, ...]) -> Mask:
    """The same for a mask, whose outline stays smooth."""
    return enlarge(255 * small.view(np.uint8), shape) > 127
