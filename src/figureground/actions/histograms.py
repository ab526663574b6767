"""Integral histograms of orientation: HOG, HOF, MBHx and MBHy side by side."""

import numpy as np

from figureground._core.jit import inlined, kernel
from figureground._core.types import Floats, Pixels

BINS = 33  # eight for each of the four, and last HOF's bin for no motion
_LEAST_FLOW = 0.4  # pixels; less counts as no motion, as in the authors' program
_ARCTAN = 0.3476  # arctan(r) is nearly r * (1 + this * (1 - r)) eighths of a turn


def integrate(gray: Pixels, flow: Floats, block: int) -> Floats:
    """(1 + H // block, 1 + W // block, BINS): the sums over all blocks above and to the left."""
    sums = np.empty((1 + len(gray) // block, 1 + gray.shape[1] // block, BINS), np.float32)
    _integrate(gray, flow, block, sums.reshape(len(sums), -1))
    return sums


@inlined
def _octants(x: np.float32, y: np.float32) -> np.float32:
    """The direction of a vector in 0..8, to a third of a degree."""
    real = np.float32
    ratio = min(abs(x), abs(y)) / (max(abs(x), abs(y)) + real(1e-20))
    angle = ratio * (real(1) + real(_ARCTAN) * (real(1) - ratio))
    angle = real(2) - angle if abs(y) > abs(x) else angle
    angle = real(4) - angle if x < 0 else angle
    return real(8) - angle if y < 0 else angle


@kernel
def _integrate(gray: Pixels, flow: Floats, block: int, sums: Floats) -> None:
    real = np.float32
    height, width = gray.shape
    planes = np.empty((3, height, width), np.float32)
    levels = gray.ravel()
    steps = flow.ravel()
    light, rightward, downward = planes[0].ravel(), planes[1].ravel(), planes[2].ravel()
    for i in range(len(levels)):
        light[i], rightward[i], downward[i] = levels[i], steps[2 * i], steps[2 * i + 1]
    used = width // block * block
    across, down = np.zeros(width, np.float32), np.empty(width, np.float32)
    lower, upper = np.empty(used, np.float32), np.empty(used, np.float32)
    first, second = np.empty(used, np.uint32), np.empty(used, np.uint32)
    places = ((1 + np.arange(used) // block) * BINS).astype(np.uint32)
    counts = np.zeros(sums.shape[1], np.float32)
    sums[0] = 0
    for y in range((len(sums) - 1) * block):
        for field in range(4):  # HOG, HOF, MBHx and MBHy
            if field == 1:
                u, v = planes[1, y], planes[2, y]
            else:
                plane = planes[max(field - 1, 0)]
                row = plane[y]
                above = plane[abs(y - 1)]
                below = plane[y + 1 if y + 1 < height else y - 1]
                for x in range(width - 2):
                    across[x + 1] = row[x + 2] - row[x]
                for x in range(width):
                    down[x] = below[x] - above[x]
                u, v = across, down
            least = real(_LEAST_FLOW if field == 1 else -1)
            for x in range(used):
                magnitude = np.sqrt(u[x] * u[x] + v[x] * v[x])
                angle = _octants(u[x], v[x])
                whole = np.int32(angle)
                share = magnitude * (angle - real(whole))
                is_still = magnitude <= least
                lower[x] = real(1) if is_still else magnitude - share
                upper[x] = real(0) if is_still else share
                first[x] = places[x] + (BINS - 1 if is_still else 8 * field + (whole & 7))
                second[x] = places[x] + 8 * field + ((whole + 1) & 7)
            for x in range(used):
                counts[first[x]] += lower[x]
                counts[second[x]] += upper[x]
        if (y + 1) % block == 0:
            earlier, total = sums[y // block], sums[y // block + 1]
            for column in range(1, len(counts) // BINS):
                before, here = counts[(column - 1) * BINS :], counts[column * BINS :]
                for i in range(BINS):
                    here[i] += before[i]
            for i in range(len(counts)):
                total[i] = earlier[i] + counts[i]
                counts[i] = 0
