"""A matte, and putting it over a new background."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from figureground._core.checks import as_frame
from figureground._core.errors import UsageError
from figureground._core.jit import kernel
from figureground._core.types import Floats, Pixels

_RUN = 32  # pixels that are copied at once where all are clear


@dataclass(frozen=True, eq=False)
class Matte:
    """The subject of one frame. `rgba` is uint8 (H, W, 4) with straight colour."""

    rgba: Pixels

    @cached_property
    def alpha(self) -> Floats:
        """float32 (H, W), from 0 for background to 1 for the subject."""
        return np.divide(cv2.extractChannel(self.rgba, 3), 255, dtype=np.float32)

    @cached_property
    def foreground(self) -> Pixels:
        """RGB uint8 (H, W, 3): the subject's own colour, with the old background taken out."""
        return cv2.cvtColor(self.rgba, cv2.COLOR_RGBA2RGB)

    def over(self, background: Pixels) -> Pixels:
        """The subject in front of `background`; both it and the result are RGB uint8 (H, W, 3)."""
        background = as_frame(background, "background")
        if background.shape[:2] != self.rgba.shape[:2]:
            raise UsageError(
                f"background must be {self.rgba.shape[:2]} like the matte, "
                f"not {background.shape[:2]}."
            )
        result = background.copy()
        words = np.ascontiguousarray(self.rgba).view("<u4")[..., 0]
        _blend(words, result.reshape(len(result), -1))
        return result


@kernel
def _blend(words: np.ndarray, rows: Pixels) -> None:
    for y in range(len(words)):
        for left in range(0, words.shape[1], _RUN):
            front, back = words[y, left : left + _RUN], rows[y, 3 * left : 3 * (left + _RUN)]
            anything = np.uint32(0)
            for x in range(len(front)):
                anything |= front[x]
            if anything >> 24 == 0:
                continue
            for x in range(len(front)):
                alpha = np.uint32(front[x] >> 24)
                for c in range(3):
                    level = np.uint32(front[x] >> 8 * c & 255)
                    mixed = np.uint32(level * alpha + back[3 * x + c] * (255 - alpha) + 128)
                    back[3 * x + c] = (mixed + (mixed >> 8)) >> 8  # exactly round(mixed / 255)
