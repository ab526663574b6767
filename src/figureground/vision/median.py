"""The weighted median of a stack of images."""

import numpy as np

from figureground._core.jit import kernel
from figureground._core.types import Floats, Pixels


@kernel
def weighted_median(images: Pixels, weights: Floats) -> Pixels:
    """Of (N, H, W, C) by weights (N, H, W); it is found a bit at a time, which vectorises."""
    count, height, width, channels = images.shape
    median = np.empty((height, width, channels), np.uint8)
    levels, found = np.empty((count, width), np.uint8), np.empty(width, np.uint8)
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
                    level, weight = levels[index], weights[index, y]
                    for x in range(width):
                        balance[x] += (
                            weight[x] if level[x] >= np.uint8(found[x] + bit) else -weight[x]
                        )
                for x in range(width):
                    found[x] += bit if balance[x] > 0 else 0
            for x in range(width):
                median[y, x, c] = found[x]
    return median
