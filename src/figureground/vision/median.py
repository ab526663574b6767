"""The median of frames."""

import numpy as np
from numpy.typing import ArrayLike

from figureground._core.jit import kernel
from figureground._core.types import Floats, Pixels


def weighted_median(images: Pixels, weights: ArrayLike) -> Pixels:
    """The median of (N, H, W, C) images, by a weight for each pixel (N, H, W) or image (N,)."""
    planes = np.asarray(weights, np.float32)
    if planes.ndim == 1:
        planes = planes[:, None, None].repeat(images.shape[2], 2)
    return _weighted_median(images, planes)


@kernel
def _weighted_median(images: Pixels, weights: Floats) -> Pixels:
    """It is found a bit at a time, which vectorises. One row of weights may serve for all."""
    count, height, width, channels = images.shape
    median = np.empty((height, width, channels), np.uint8)
    levels = np.empty((count, width), np.uint8)
    found = np.empty(width, np.uint8)
    balance = np.empty(width, np.float32)
    for y in range(height):
        for c in range(channels):
            for index in range(count):
                for x in range(width):
                    levels[index, x] = images[index, y, x, c]
            found[:] = 0
            for bit in (128, 64, 32, 16, 8, 4, 2, 1):
                balance[:] = 0
                for index in range(count):
                    level = levels[index]
                    weight = weights[index, y % weights.shape[1]]
                    for x in range(width):
                        balance[x] += (
                            weight[x] if level[x] >= np.uint8(found[x] + bit) else -weight[x]
                        )
                for x in range(width):
                    found[x] += bit if balance[x] > 0 else 0
            for x in range(width):
                median[y, x, c] = found[x]
    return median
