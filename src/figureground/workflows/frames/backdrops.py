"""New backgrounds: a colour, an image, a looping video, or the scene itself blurred."""

import os
from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack, closing
from fractions import Fraction
from pathlib import Path

import numpy as np

from figureground._core.checks import as_image
from figureground._core.errors import InputError, TruncatedError, UsageError
from figureground._core.types import PathLike, Pixels
from figureground.matting import Matte
from figureground.matting.defocus import defocus
from figureground.media import Clip, Frame, open_clip, parse_colour
from figureground.vision.resample import resize

Background = PathLike | Sequence[float] | np.ndarray
Backdrop = Callable[[Frame, Matte], Pixels]


def is_blur(background: Background | None) -> bool:
    return isinstance(background, str) and background.lower() == "blur"


def backdrop_file(background: Background | None) -> Path | None:
    """The file that `background` names, if it names one."""
    if not isinstance(background, str | os.PathLike):
        return None
    if isinstance(background, str) and (is_blur(background) or parse_colour(background)):
        return None
    if not os.access(background, os.F_OK):
        raise UsageError(
            f"{background}: `background` takes a file, a colour such as '#00b140', or blur, and "
            "this is none of them."
        )
    return Path(background)


def open_backdrop(background: Background, size: tuple[int, int], stack: ExitStack) -> Backdrop:
    """What goes behind each frame of `size` (width, height); `stack` closes what it reads."""
    if file := backdrop_file(background):
        playing = _Loop(open_clip(file), size)
        stack.callback(playing.close)
        return playing.show
    given = parse_colour(background) if isinstance(background, str) else background
    if given is None:
        return lambda frame, matte: defocus(frame.pixels, matte.rgba)
    picture = _cover(_as_picture(np.asarray(given)), size)
    return lambda frame, matte: picture


def _as_picture(given: np.ndarray) -> Pixels:
    """A colour is a picture of one pixel."""
    if given.shape == (3,):
        is_8_bit = given.dtype.kind in "iu" and 0 <= given.min() <= given.max() <= 255
        given = given.astype(np.uint8 if is_8_bit else given.dtype).reshape(1, 1, 3)
    if given.ndim != 3 or given.shape[2] != 3:
        raise UsageError(
            "`background` takes a file, a colour such as '#00b140' or (0, 177, 64), an RGB "
            f"array, or blur, not {given.dtype} {given.shape}."
        )
    return as_image(given, "background")


class _Loop:
    """Footage that fills the frame, plays at its own speed, and starts over when it ends."""

    def __init__(self, clip: Clip, size: tuple[int, int]) -> None:
        self._size = size
        self._is_still = clip.is_still
        self._frames = _repeat(clip)
        self._next = next(self._frames)
        self._shown = _cover(self._next.pixels, size)
        self._zero: Fraction | None = None

    def show(self, frame: Frame, matte: Matte) -> Pixels:
        self._zero = frame.time if self._zero is None else self._zero
        due = None
        while not self._is_still and self._next.time <= frame.time - self._zero + 0.001:
            due, self._next = self._next, next(self._frames)
        if due is not None:
            self._shown = _cover(due.pixels, self._size)
        return self._shown

    def close(self) -> None:
        self._frames.close()


def _repeat(clip: Clip) -> Generator[Frame]:
    offset = Fraction(0)
    while True:
        try:
            with closing(clip.timed()) as frames:
                for pixels, time, duration in frames:
                    yield Frame(pixels, offset + time, duration)
        except TruncatedError as error:
            # As a TruncatedError it would pass for the end of the footage itself.
            raise InputError(str(error)) from error
        offset += time + duration


def _cover(image: Pixels, size: tuple[int, int]) -> Pixels:
    """The middle of `image`, scaled without distortion to fill `size`."""
    height, width = image.shape[:2]
    scale = min(width / size[0], height / size[1])
    across, down = (max(1, round(side * scale)) for side in size)
    left, top = (width - across) // 2, (height - down) // 2
    return np.ascontiguousarray(resize(image[top : top + down, left : left + across], size))
