"""From a matte to the picture that is written: its edge, its framing and its background."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from numbers import Integral
from typing import NamedTuple

import cv2
import numpy as np

from figureground._core.errors import UsageError
from figureground._core.types import Box, Pixels
from figureground.matting import Matte
from figureground.matting.defocus import defocus
from figureground.matting.matte import LONGEST, check_length
from figureground.media import Clip, Frame
from figureground.media.limits import MAX_IMAGE_PIXELS, MAX_VIDEO_PIXELS
from figureground.vision.resample import resize
from figureground.workflows.frames.backdrops import Background, is_blur, open_backdrop
from figureground.workflows.frames.edges import reshape_alpha, reshape_edge, resize_rgba


class Matted(NamedTuple):
    """A frame, its matte, and the source's own alpha if it has one."""

    frame: Frame
    rgba: Pixels
    limit: Pixels | None


@dataclass(frozen=True, kw_only=True)
class Finish:
    """The options of `matte` that shape its picture. Lengths are in the source's pixels."""

    choke: float = 0
    feather: float = 0
    blur: float | None = None
    height: int | None = None
    background: Background | None = None
    alpha_only: bool = False

    def __post_init__(self) -> None:
        check_length(self.choke, "choke", -LONGEST)
        check_length(self.feather, "feather", 0)
        if self.blur is not None:
            check_length(self.blur, "blur", 1)
            if not (self.background is None or is_blur(self.background)):
                raise UsageError("`blur` keeps the old background; leave out `background`.")
        if not (self.height is None or (isinstance(self.height, Integral) and self.height > 1)):
            raise UsageError(f"`height` must be 2 or more whole pixels, not {self.height!r}.")
        if self.alpha_only and self.has_background:
            given = "background" if self.blur is None else "blur"
            raise UsageError(f"`alpha_only` writes the matte alone; leave out `{given}`.")

    @property
    def has_background(self) -> bool:
        return self.background is not None or self.blur is not None

    def alpha(self, matted: Matted) -> Pixels:
        """The finished alpha, in the source's frame."""
        alpha = cv2.extractChannel(matted.rgba, 3)
        if not (self.choke or self.feather):
            return alpha
        alpha = reshape_alpha(alpha, self.choke, self.feather)
        return alpha if matted.limit is None else cv2.min(alpha, matted.limit)

    def size(self, clip: Clip, box: Box) -> tuple[int, int]:
        """The width and height of the result, for the part `box` of the clip."""
        if self.height is None:
            return box[2:]
        step = 1 if clip.is_still else 2  # most players need an even width
        width = step * max(1, round(box[2] * self.height / box[3] / step))
        most = MAX_IMAGE_PIXELS if clip.is_still else MAX_VIDEO_PIXELS
        if width * self.height > most:
            raise UsageError(
                f"{clip.path}: {width}x{self.height} is over the limit of {most // 10**6} "
                "megapixels; lower `height`."
            )
        return width, int(self.height)

    def renderer(self, clip: Clip, box: Box, stack: ExitStack) -> Callable[[Matted], Pixels]:
        """What makes the picture of the part `box` of each frame; `stack` closes what it reads."""
        x, y, width, height = box
        size = self.size(clip, box)

        def cropped(image: Pixels) -> Pixels:
            return np.ascontiguousarray(image[y : y + height, x : x + width])

        def subject(matted: Matted) -> Pixels:
            if not (self.choke or self.feather):
                return cropped(matted.rgba)
            return cropped(reshape_edge(matted.rgba, self.choke, self.feather, matted.limit))

        if self.alpha_only:
            return lambda matted: resize(cropped(self.alpha(matted)), size)
        if self.blur is not None or is_blur(self.background):

            def blurred(matted: Matted) -> Pixels:
                # The matte as it was found, since what is choked away is still the subject.
                scene = cropped(defocus(matted.frame.pixels, matted.rgba, self.blur))
                return resize(Matte(subject(matted)).over(scene), size)

            return blurred
        if self.background is None:
            return lambda matted: resize_rgba(subject(matted), size)
        # RGB is quicker to scale than RGBA, but a background that is enlarged loses its detail.
        layer_size = size if size[1] > height else (width, height)
        backdrop = open_backdrop(self.background, layer_size, stack)

        def composited(matted: Matted) -> Pixels:
            matte = Matte(resize_rgba(subject(matted), layer_size))
            return resize(matte.over(backdrop(matted.frame, matte)), size)

        return composited
