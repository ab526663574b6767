"""A matte, and putting it over a new background."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import ArrayLike

from figureground._core.checks import as_image
from figureground._core.errors import UsageError
from figureground._core.jit import kernel
from figureground._core.types import Floats, Pixels

_RUN = 32  # pixels that are copied at once where all are clear


@dataclass(frozen=True, eq=False)
class Matte:
    """The subject of one frame, as `Matter.matte` gives it.

    Attributes
    ----------
    rgba
        uint8 (H, W, 4), with straight (not premultiplied) colour.
    """

    rgba: Pixels

    def __post_init__(self) -> None:
        object.__setattr__(self, "rgba", as_image(self.rgba, "rgba"))
        if self.rgba.shape[2:] != (4,):
            raise UsageError(f"`rgba` must be (H, W, 4), not {self.rgba.shape}.")

    @cached_property
    def alpha(self) -> Floats:
        """float32 (H, W), from 0 for background to 1 for the subject."""
        return np.divide(cv2.extractChannel(self.rgba, 3), 255, dtype=np.float32)

    @cached_property
    def foreground(self) -> Pixels:
        """RGB uint8 (H, W, 3): the subject's own colour, with the old background taken out."""
        return cv2.cvtColor(self.rgba, cv2.COLOR_RGBA2RGB)

    def over(self, background: ArrayLike) -> Pixels:
        """The subject composited over a new background, as RGB uint8 (H, W, 3).

        Parameters
        ----------
        background
            An RGB image of the matte's size, or one colour such as (0, 177, 64). Integers run
            from 0 to 255, and floats from 0 to 1.
        """
        shape = (*self.rgba.shape[:2], 3)
        given = np.asarray(background)
        if given.shape not in (shape, (3,)):
            raise UsageError(
                f"`background` must be a colour such as (0, 177, 64), or RGB of the matte's size "
                f"{shape[:2]}, not {given.dtype} {given.shape}."
            )
        if given.dtype != np.uint8 and given.dtype.kind in "iu" and not (given >> 8).any():
            given = given.astype(np.uint8)
        result = np.empty(shape, np.uint8)
        result[:] = as_image(given if given.ndim == 3 else given[None, None], "background")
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
