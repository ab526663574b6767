"""The size at which backgrounds are modelled."""

import math

import numpy as np

from figureground._core.types import Mask
from figureground.vision.resample import enlarge

_WORKING_PIXELS = 240_000  # a little over 640x360


def working_ratio(shape: tuple[int, ...]) -> int:
    """How many times a frame of this shape is shrunk."""
    return math.ceil(math.sqrt(shape[0] * shape[1] / _WORKING_PIXELS))


def at_full_size(small: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """A picture at the working size, stretched back over a frame of this shape."""
    return enlarge(small, working_ratio(shape), shape)


def mask_at_full_size(small: Mask, shape: tuple[int, ...]) -> Mask:
    """The same for a mask, whose outline stays smooth."""
    return at_full_size(255 * small.view(np.uint8), shape) > 127
