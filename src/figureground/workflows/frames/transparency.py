"""What is transparent in a source stays so in every result, and its hidden colour stays hidden."""

from collections.abc import Generator
from contextlib import closing

import cv2
import numpy as np

from figureground._core.types import Pixels
from figureground.media import Excerpt


def originals_of(excerpt: Excerpt) -> Generator[Pixels | None]:
    """The excerpt's frames in RGBA; or, if the footage is opaque, None without end."""
    while not excerpt.clip.has_alpha:
        yield None
    with closing(excerpt.clip.timed(excerpt.start, excerpt.end, alpha=True)) as frames:
        yield from (frame.pixels for frame in frames)


def opacity_of(original: Pixels | None) -> Pixels | None:
    """The alpha of what `originals_of` gives."""
    return None if original is None else cv2.extractChannel(original, 3)


def within(result: Pixels, original: Pixels | None) -> Pixels:
    """A gray or RGBA result that is nowhere more opaque than the RGBA `original`."""
    if original is None or (opacity := cv2.extractChannel(original, 3)).min() == 255:
        return result
    if result.ndim == 2:
        return np.minimum(result, opacity)
    alpha = np.minimum(result[..., 3], opacity)
    # The result's colours there were darkened, since it was made from the source on black.
    limited = cv2.copyTo(original, (opacity < 255).view(np.uint8), result.copy())
    limited[..., 3] = alpha
    limited[alpha == 0] = 0
    return limited
