"""The size at which a model sees footage."""

import numpy as np

from figureground._core.types import Pixels
from figureground.vision.resample import resize

WORKING_SIDE = 240  # pixels of the shorter side, as in the data sets of the authors' parameters
_MOST_ENLARGEMENT = 3  # beyond it there is only blur to track


def scaled(frame: Pixels, least_side: int, most_side: float = np.inf) -> Pixels:
    """The frame with its shorter side brought between `least_side` and `most_side`."""
    height, width = frame.shape[:2]
    side = min(height, width)
    scale = min(max(side, least_side) / side, most_side / side, _MOST_ENLARGEMENT)
    return resize(frame, (round(scale * width), round(scale * height)))
