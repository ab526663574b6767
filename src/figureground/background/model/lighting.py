"""A smooth field of gains that lights a background model like the frame.

This is the quick relative of `matting.lighting`: the model comes from the same camera and keeps
learning, so gains are enough.
"""

import cv2
import numpy as np

from figureground._core.jit import kernel
from figureground._core.types import Floats, Mask, Pixels
from figureground.vision.resample import shrink

# Chosen by hand.
CELL = 8  # pixels a side
_BLACK = np.float32(10)  # levels added before taking ratios, which are meaningless in the dark
_CLIPPED = 245  # the level from which a highlight may be clipped
_TOLERANCE = 0.25  # of a log gain
_REACH = 0.08  # of the frame's side
_PRIOR_WEIGHT = np.float32(0.02)  # holds the gain at the typical one where no cell nearby is usable


class GainField:
    """Follows the light on one scene.

    Attributes
    ----------
    overall
        The logarithm of the typical gain of each channel.
    unexplained
        The share of the last frame that differs from the model in more than light.
    """

    def __init__(self, height: int, width: int) -> None:
        self._field = np.zeros((-(-height // CELL), -(-width // CELL), 3), np.float32)
        self.overall = np.zeros(3, np.float32)
        self.unexplained = 0.0

    def fit(self, frame: Pixels, plate: Pixels, hidden: Mask | None = None) -> None:
        """Fit the gains from `plate` to `frame`, mistrusting where `hidden` is true."""
        seen, known = shrink(frame, CELL), shrink(plate, CELL)
        ratios = np.log((seen + _BLACK) / (known + _BLACK))
        usable = cv2.inRange(cv2.max(seen, known), (0, 0, 0), (_CLIPPED,) * 3) > 0
        if hidden is not None:
            usable &= ~hidden[::CELL, ::CELL]
        if np.count_nonzero(usable) > usable.size // 20:
            samples = ratios[usable]
            overall = np.partition(samples, len(samples) // 2, axis=0)[len(samples) // 2]
            self._field += overall - self.overall
            self.overall = overall
        weighted = np.empty((*usable.shape, 4), np.float32)
        outliers = _weigh_cells(ratios, self._field, self.overall, usable, weighted)
        self.unexplained = outliers / usable.size
        sums = cv2.GaussianBlur(weighted, (0, 0), _REACH * np.sqrt(usable.size))
        self._field = self.overall + sums[..., :3] / (sums[..., 3:] + _PRIOR_WEIGHT)

    def apply(self, plate: Floats) -> Pixels:
        """The plate in the frame's light."""
        lit = np.empty(plate.shape, np.uint8)
        _relight(plate.reshape(len(plate), -1), self._gains(1), lit.reshape(len(lit), -1))
        return lit

    def remove(self, frame: Pixels) -> Pixels:
        """The frame in the plate's light."""
        unlit = np.empty_like(frame)
        _relight(frame.reshape(len(frame), -1), self._gains(-1), unlit.reshape(len(frame), -1))
        return unlit

    def _gains(self, power: int) -> Floats:
        return np.exp(power * self._field)


@kernel
def _weigh_cells(
    ratios: Floats, field: Floats, overall: Floats, usable: Mask, weighted: Floats
) -> int:
    """Weigh each cell by Tukey's function of its error, and count the outliers."""
    outliers = 0
    for y in range(len(ratios)):
        for x in range(ratios.shape[1]):
            error = 0.0
            for c in range(3):
                error = max(error, abs(ratios[y, x, c] - field[y, x, c]))
            outliers += error > _TOLERANCE
            weighted[y, x, 3] = weight = usable[y, x] * max(0, 1 - (error / _TOLERANCE) ** 2) ** 2
            for c in range(3):
                weighted[y, x, c] = weight * (ratios[y, x, c] - overall[c])
    return outliers


@kernel
def _relight(rows: Floats | Pixels, gains: Floats, out: Pixels) -> None:
    """Multiply by `gains`, which are stretched bilinearly to the image's size."""
    real = np.float32
    height, width = len(rows), rows.shape[1] // 3
    wide = np.empty((len(gains), 3 * width), np.float32)
    for x in range(width):
        place = min(max((x + 0.5) * gains.shape[1] / width - 0.5, 0), gains.shape[1] - 1)
        left = int(place)
        right = int(np.ceil(place))
        share = real(place % 1)
        for y in range(len(gains)):
            for c in range(3):
                before = gains[y, left, c]
                wide[y, 3 * x + c] = before + share * (gains[y, right, c] - before)
    for y in range(height):
        place = min(max((y + 0.5) * len(gains) / height - 0.5, 0), len(gains) - 1)
        above = wide[int(place)]
        below = wide[int(np.ceil(place))]
        share = real(place % 1)
        row = rows[y]
        lit = out[y]
        for i in range(len(lit)):
            level = (above[i] + share * (below[i] - above[i])) * (real(row[i]) + _BLACK) - _BLACK
            lit[i] = np.int32(min(max(level + real(0.5), real(0)), real(255)))
