"""A matte, and putting it over a new background."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Real

import cv2
import numpy as np
from numpy.typing import ArrayLike

from figureground._core.checks import as_frame, as_image
from figureground._core.errors import UsageError
from figureground._core.jit import kernel
from figureground._core.types import Floats, Pixels
from figureground.matting.defocus import defocus
from figureground.vision.resample import resize

_RUN = 32  # pixels that are copied at once where all are clear
LONGEST = 500  # pixels of a choke, feather or blur; more is a slip, and would be very slow
_PREVIEW_SIDE = 960  # pixels at most, so that a notebook stays small
_CHECK_SIDE = 12  # pixels
_CHECK_GRAYS = np.array([[204] * 3, [153] * 3], np.uint8)


@dataclass(frozen=True, eq=False)
class Matte:
    """The subject of one frame, as `Matter.matte` gives it. A notebook shows it on checks.

    Attributes
    ----------
    rgba
        uint8 (H, W, 4), with straight (not premultiplied) colour.
    frame
        The RGB frame that it was taken from, not a copy; or None. Only a blur uses it.
    """

    rgba: Pixels
    frame: Pixels | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        object.__setattr__(self, "rgba", as_image(self.rgba, "rgba"))
        if self.rgba.shape[2:] != (4,):
            raise UsageError(f"`rgba` must be (H, W, 4), not {self.rgba.shape}.")
        if self.frame is not None and np.shape(self.frame) != (*self.rgba.shape[:2], 3):
            raise UsageError(
                f"`frame` must be RGB of the matte's size, not {np.shape(self.frame)}."
            )

    def __repr__(self) -> str:
        height, width = self.rgba.shape[:2]
        return f"<Matte {width}x{height}, {self.rgba[..., 3].mean() / 255:.0%} subject>"

    def _repr_png_(self) -> bytes:
        """What Jupyter shows."""
        rows, columns = (np.arange(side) for side in self.rgba.shape[:2])
        scale = min(1, _PREVIEW_SIDE / max(len(rows), len(columns)))
        side = round(_CHECK_SIDE / scale)
        is_dark = (rows // side % 2).astype(np.uint8)[:, None] ^ (columns // side % 2).astype(
            np.uint8
        )
        size = max(1, round(scale * len(columns))), max(1, round(scale * len(rows)))
        picture = resize(self.over(_CHECK_GRAYS[is_dark]), size)
        return cv2.imencode(".png", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))[1].tobytes()

    @cached_property
    def alpha(self) -> Floats:
        """float32 (H, W), from 0 for background to 1 for the subject."""
        return np.divide(cv2.extractChannel(self.rgba, 3), 255, dtype=np.float32)

    @cached_property
    def foreground(self) -> Pixels:
        """RGB uint8 (H, W, 3): the subject's own colour, with the old background taken out."""
        return cv2.cvtColor(self.rgba, cv2.COLOR_RGBA2RGB)

    def over(self, background: ArrayLike | str, *, blur: float | None = None) -> Pixels:
        """The subject composited over a new background, as RGB uint8 (H, W, 3).

        Parameters
        ----------
        background
            An RGB image of the matte's size; a colour such as (0, 177, 64), "#00b140" or "white";
            or "blur", for its own frame out of focus. Integers run from 0 to 255, and floats
            from 0 to 1.
        blur
            The blur's standard deviation in pixels; by default about 1.5% of the frame's side.
        """
        if isinstance(background, str) and background.lower() == "blur":
            background = self._defocused(blur)
        elif blur is not None:
            raise UsageError('`blur` goes with the `background` "blur"; leave one out.')
        elif isinstance(background, str):
            background = _named_colour(background)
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

    def _defocused(self, blur: float | None) -> Pixels:
        if self.frame is None:
            raise UsageError("a blur needs the matte's `frame`; make it as Matte(rgba, frame=...).")
        if blur is not None:
            check_length(blur, "blur", 1)
        return defocus(as_frame(self.frame, "frame"), self.rgba, blur)


def check_length(value: object, name: str, least: float) -> None:
    """Refuse a choke, feather or blur that is no sensible number of pixels."""
    if not (isinstance(value, Real) and least <= float(value) <= LONGEST):
        raise UsageError(f"`{name}` must be from {least} to {LONGEST} pixels, not {value!r}.")


def _named_colour(text: str) -> tuple[float, float, float]:
    from matplotlib.colors import CSS4_COLORS, to_rgb  # slow to load

    code = str(CSS4_COLORS.get(text.lower(), text))
    if not re.fullmatch("#([0-9a-fA-F]{3}){1,2}", code):
        raise UsageError(
            f"`background` must be a colour such as '#00b140' or 'white', 'blur', or an array, "
            f"not {text!r}; figureground.media.read_image reads one from a file."
        )
    return to_rgb(code)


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
