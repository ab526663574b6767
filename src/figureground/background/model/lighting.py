"""A smooth field of gains that lights a background model like the frame.

This is the quick relative of `matting.lighting`: the model comes from the same camera and keeps
learning, so gains are enough.
"""

import cv2
import numpy as np

from figureground._core.jit import kernel
from figureground._core.types import Floats, Mask, Pixels
from figureground.vision.resample import shrink

CELL = 8
_BLACK = np.float32(10)  # added before taking ratios, which are meaningless in the dark
_BURNT_OUT = 245
_TOLERANCE = 0.25  # of a logarithm
_REACH = 0.08  # of the frame's side


class Light:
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
        self.overall, self.unexplained = np.zeros(3, np.float32), 0.0

    def fit(self, frame: Pixels, plate: Pixels, hidden: Mask | None = None) -> None:
        """Fit the gains from `plate` to `frame`, mistrusting where `hidden` is true."""
        seen, known = shrink(frame, CELL), shrink(plate, CELL)
        ratios = np.log((seen + _BLACK) / (known + _BLACK))
        usable = cv2.inRange(cv2.max(seen, known), (0, 0, 0), (_BURNT_OUT,) * 3) > 0
        if hidden is not None:
            usable &= ~hidden[::CELL, ::CELL]
        if np.count_nonzero(usable) > usable.size // 20:
            voters = ratios[usable]
            overall = np.partition(voters, len(voters) // 2, axis=0)[len(voters) // 2]
            self._field += overall - self.overall
            self.overall = overall
        votes = np.empty((*usable.shape, 4), np.float32)
        self.unexplained = _vote(ratios, self._field, self.overall, usable, votes) / usable.size
        sums = cv2.GaussianBlur(votes, (0, 0), _REACH * np.sqrt(usable.size))
        # The constant holds the gain at the typical one where nothing nearby can be trusted.
        self._field = self.overall + sums[..., :3] / (sums[..., 3:] + np.float32(0.02))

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
def _vote(ratios: Floats, field: Floats, overall: Floats, usable: Mask, votes: Floats) -> int:
    """Weigh each cell by Tukey's function of its miss, and count the cells that miss widely."""
    strays = 0
    for y in range(len(ratios)):
        for x in range(ratios.shape[1]):
            miss = 0.0
            for c in range(3):
                miss = max(miss, abs(ratios[y, x, c] - field[y, x, c]))
            strays += miss > _TOLERANCE
            votes[y, x, 3] = weight = usable[y, x] * max(0, 1 - (miss / _TOLERANCE) ** 2) ** 2
            for c in range(3):
                votes[y, x, c] = weight * (ratios[y, x, c] - overall[c])
    return strays


@kernel
def _relight(rows: Floats | Pixels, gains: Floats, out: Pixels) -> None:
    """Multiply by `gains`, which are stretched bilinearly to the image's size."""
    real = np.float32
    height, width = len(rows), rows.shape[1] // 3
    wide = np.empty((len(gains), 3 * width), np.float32)
    for x in range(width):
        place = min(max((x + 0.5) * gains.shape[1] / width - 0.5, 0), gains.shape[1] - 1)
        left, right, share = int(place), int(np.ceil(place)), real(place % 1)
        for y in range(len(gains)):
            for c in range(3):
                before = gains[y, left, c]
                wide[y, 3 * x + c] = before + share * (gains[y, right, c] - before)
    for y in range(height):
        place = min(max((y + 0.5) * len(gains) / height - 0.5, 0), len(gains) - 1)
        above, below, share = wide[int(place)], wide[int(np.ceil(place))], real(place % 1)
        row, lit = rows[y], out[y]
        for i in range(len(lit)):
            level = (above[i] + share * (below[i] - above[i])) * (real(row[i]) + _BLACK) - _BLACK
            lit[i] = np.int32(min(max(level + real(0.5), real(0)), real(255)))
