"""Dense sampling, tracking and describing at one scale."""

import numpy as np
from numpy.typing import NDArray

from figureground._core.jit import kernel
from figureground._core.types import Floats, Mask
from figureground.actions.histograms import BINS
from figureground.actions.settings import Settings

Integers = NDArray[np.int32]

_EPSILON = 0.05  # added to each bin before normalising, as in the authors' program


class ScaleTracker:
    """The live trajectories of one scale. Each has a slot, whose age is -1 while it is free."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._ages = np.empty(0, np.int32)
        self._points = np.empty((0, settings.length + 1, 2), np.float32)
        self._steps = np.empty((0, settings.length, 2), np.float32)
        self._sums = np.empty((0, settings.temporal_cells, settings.cells**2 * BINS), np.float32)

    def sample(self, textured: Mask) -> None:
        """Start a trajectory in each `textured` cell of the grid that has none."""
        stride = self._settings.stride
        while not _sample_densely(textured, stride, self._ages, self._points, self._sums):
            room = max(textured.size, len(self._ages) // 4)
            self._ages = np.append(self._ages, np.full(room, -1, np.int32))
            self._points, self._steps, self._sums = (
                np.concatenate([one, np.empty((room, *one.shape[1:]), np.float32)])
                for one in (self._points, self._steps, self._sums)
            )

    def advance(
        self, flow: Floats, warped: Floats, integral: Floats, block: int
    ) -> NDArray[np.int64]:
        """Take every trajectory one step on, and give the slots of those that are complete."""
        settings = self._settings
        arrays = self._ages, self._points, self._steps, self._sums
        return _advance(flow, warped, integral, block, settings.patch, settings.cells, *arrays)

    def paths(self, slots: NDArray[np.int64]) -> tuple[Floats, Floats]:
        """The points (N, L + 1, 2) and warped steps (N, L, 2) of trajectories that just ended."""
        return self._points[slots], self._steps[slots]

    def histograms(self, slots: NDArray[np.int64]) -> Floats:
        """(N, temporal cells, spatial cells, BINS) of trajectories that just ended."""
        settings = self._settings
        means = self._sums[slots] / np.float32(settings.length // settings.temporal_cells)
        return means.reshape(len(slots), settings.temporal_cells, settings.cells**2, BINS)


@kernel
def _sample_densely(
    textured: Mask, stride: int, ages: Integers, points: Floats, sums: Floats
) -> bool:
    """Fill free slots, and say whether there were enough."""
    wanted = textured.copy()
    for slot in range(len(ages)):
        if ages[slot] >= 0:
            x = int(points[slot, ages[slot], 0]) // stride
            y = int(points[slot, ages[slot], 1]) // stride
            if y < len(wanted) and x < wanted.shape[1]:
                wanted[y, x] = False
    slot = 0
    for y in range(len(wanted)):
        for x in range(wanted.shape[1]):
            if wanted[y, x]:
                while slot < len(ages) and ages[slot] >= 0:
                    slot += 1
                if slot == len(ages):
                    return False
                ages[slot] = 0
                sums[slot] = 0
                points[slot, 0, 0] = x * stride + stride // 2
                points[slot, 0, 1] = y * stride + stride // 2
    return True


@kernel
def _advance(
    flow: Floats,
    warped: Floats,
    integral: Floats,
    block: int,
    patch: int,
    cells: int,
    ages: Integers,
    points: Floats,
    steps: Floats,
    sums: Floats,
) -> NDArray[np.int64]:
    real = np.float32
    height, width = flow.shape[:2]
    side = patch // cells // block  # of a cell, in blocks
    span = steps.shape[1] // sums.shape[1]  # of a cell, in frames
    values = np.empty(cells * cells * BINS, np.float32)
    weights = np.empty(BINS, np.float32)
    for slot in range(len(ages)):
        age = ages[slot]
        if age < 0:
            continue
        x, y = points[slot, age, 0], points[slot, age, 1]
        column, row = min(int(x + real(0.5)), width - 1), min(int(y + real(0.5)), height - 1)
        x, y = x + flow[row, column, 0], y + flow[row, column, 1]
        if not (0 < x < width and 0 < y < height):
            ages[slot] = -1
            continue
        ages[slot] = age + 1
        points[slot, age + 1, 0], points[slot, age + 1, 1] = x, y
        steps[slot, age, 0], steps[slot, age, 1] = warped[row, column, 0], warped[row, column, 1]
        if age // span >= sums.shape[1]:
            continue
        left = min(max(column - patch // 2 + block // 2, 0), width - patch) // block
        top = min(max(row - patch // 2 + block // 2, 0), height - patch) // block
        weights[:] = 0
        for cell in range(cells * cells):
            x0, y0 = left + cell // cells * side, top + cell % cells * side
            a, b = integral[y0, x0], integral[y0, x0 + side]
            c, d = integral[y0 + side, x0], integral[y0 + side, x0 + side]
            counts = values[cell * BINS :]
            for i in range(BINS):
                counts[i] = max((a[i] - b[i]) - (c[i] - d[i]), real(0)) + real(_EPSILON)
                weights[i] += counts[i]
        # RootSIFT: each descriptor is divided by its sum, and its square root is taken.
        for field in range(4):
            total = weights[BINS - 1] if field == 1 else real(0)
            for i in range(8):
                total += weights[8 * field + i]
            for i in range(8):
                weights[8 * field + i] = real(1) / total
        weights[BINS - 1] = weights[8]
        gathered = sums[slot, age // span]
        for cell in range(cells * cells):
            counts = values[cell * BINS :]
            into = gathered[cell * BINS :]
            for i in range(BINS):
                into[i] += np.sqrt(counts[i] * weights[i])
    ended = np.empty(len(ages), np.int64)
    count = 0
    for slot in range(len(ages)):
        if ages[slot] == steps.shape[1]:
            ended[count] = slot
            ages[slot] = -1
            count += 1
    return ended[:count]
