"""The scene out of focus, with none of the subject's colour in it."""

import cv2
import numpy as np

from figureground._core.types import Floats, Pixels
from figureground.vision.resample import enlarge, shrink

_WORKING_SIDE = 200  # the blur is worked out on a copy no smaller than about this a side
_USUAL_SIGMA = 3.0  # pixels of that copy
_LEAST_SIGMA = 1.5  # pixels of a copy; with less, its grid shows when it is enlarged
_FAINT_ALPHA = 8  # of 255; a block with no more than this counts as scene
_FAR_SHARE = 0.01  # the weight of each coarser level of `spread`, so that what is near wins


def defocus(frame: Pixels, rgba: Pixels, sigma: float | None = None) -> Pixels:
    """`frame` under a Gaussian blur of `sigma` pixels, by default about 1.5% of its side.

    The subject of `rgba` is left out, or it would glow; the scene around it fills its place.
    """
    height, width = frame.shape[:2]
    factor = max(1, round(np.sqrt(height * width) / _WORKING_SIDE))
    sigma = _USUAL_SIGMA * factor if sigma is None else sigma
    factor = max(1, min(factor, round(sigma / _LEAST_SIGMA)))
    # One block more on each side, since the subject's colour reaches a little past its alpha.
    alpha = cv2.dilate(_most_alpha(rgba, factor), np.ones((3, 3), np.uint8))
    is_scene = (alpha <= _FAINT_ALPHA).view(np.uint8)
    small = cv2.cvtColor(shrink(np.ascontiguousarray(frame), factor), cv2.COLOR_RGB2RGBA)
    sums = cv2.copyTo(small, is_scene).astype(np.float32)
    blurred = spread(cv2.GaussianBlur(sums, (0, 0), sigma / factor))
    return enlarge(blurred, factor, frame.shape)


def spread(sums: Floats) -> Pixels:
    """RGB from (H, W, 4) sums of weighted colour and of 255 times the weight.

    Where there is no weight, the colours around fill in, by the pull-push of Gortler et al.,
    "The Lumigraph", SIGGRAPH 1996. With none at all it is black.
    """
    filled = _pull_push(sums)
    weight = np.maximum(cv2.extractChannel(filled, 3), np.finfo(np.float32).tiny)
    colours = cv2.divide(filled, cv2.merge([weight] * 4), scale=255, dtype=cv2.CV_8U)
    return cv2.cvtColor(colours, cv2.COLOR_RGBA2RGB)


def _most_alpha(rgba: Pixels, factor: int) -> Pixels:
    """The highest alpha in each block that `shrink` averages, so that no strand is missed."""
    rows = rgba[::factor].copy()
    for step in range(1, factor):
        others = rgba[step::factor]
        np.maximum(rows[: len(others)], others, out=rows[: len(others)])
    across = np.ones((1, factor), np.uint8)
    return cv2.dilate(cv2.extractChannel(rows, 3), across, anchor=(0, 0))[:, ::factor]


def _pull_push(sums: Floats) -> Floats:
    if max(sums.shape[:2]) == 1:
        return sums
    coarser = _pull_push(cv2.pyrDown(sums))
    return cv2.scaleAdd(cv2.resize(coarser, sums.shape[1::-1]), _FAR_SHARE, sums)
