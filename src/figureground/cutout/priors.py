"""What a box and strokes say of pixels that they do not label, in units of energy."""

import cv2
import numpy as np

from figureground._core.jit import kernel
from figureground._core.types import Floats, Mask, Pixels

_MIDDLE, _SIDE, _SIDE_REACH = 0.3, 1.0, 0.15
_STROKE, _STROKE_REACH = 8.0, 40.0  # the reach is in levels of colour crossed
_PERSON = 40.0
_DISPUTE = 3  # so a stroke silences the network wherever a third of its force arrives
_STRIDE_COST = 120  # levels for crossing the whole picture where it is plain


def box_prior(height: int, width: int, cut_off: tuple[bool, bool, bool, bool]) -> Floats:
    """The object is likelier in the middle of its box than by its sides.

    `cut_off` says which of left, top, right and bottom are the picture's edge, where it may go on.
    """

    def nearness(length: int, first: bool, last: bool) -> Floats:
        place = (np.arange(length, dtype=np.float32) + 0.5) / length
        return np.exp(-np.minimum(place + 0.1 * first, 1 - place + 0.1 * last) / _SIDE_REACH)

    across, down = nearness(width, *cut_off[::2]), nearness(height, *cut_off[1::2])
    return np.subtract(_MIDDLE, _SIDE * (across + down[:, None]), dtype=np.float32)


def person_prior(probability: Floats, strokes: Floats) -> Floats:
    """The network outweighs colour where it is sure, but gives way to a `stroke_prior`."""
    sign = 2 * probability - 1
    disputed = np.clip(-sign * strokes * (_DISPUTE / _STROKE), 0, 1)
    return _PERSON * sign * np.abs(sign) * (1 - disputed)


def stroke_prior(image: Pixels, keep: Mask, remove: Mask) -> Floats:
    """A stroke speaks for all that can be reached from it without crossing an edge."""
    soft, stride = cv2.medianBlur(image, 3), _STRIDE_COST / np.sqrt(keep.size)
    prior = np.zeros(keep.shape, np.float32)
    for seeds, weight in (keep, _STROKE), (remove, -_STROKE):
        if seeds.any():
            prior += weight * np.exp(-_geodesic(soft, seeds, np.float32(stride)) / _STROKE_REACH)
    return prior


@kernel
def _geodesic(image: Pixels, seeds: Mask, stride: np.float32) -> Floats:
    """The cheapest way from `seeds`, by raster scans; a step costs `stride` and its change."""
    height, width = seeds.shape
    distance = np.where(seeds, np.float32(0), np.float32(1000))
    for down, across in (1, 1), (-1, -1), (1, -1), (-1, 1):
        for y in range(height) if down > 0 else range(height - 1, -1, -1):
            for x in range(width) if across > 0 else range(width - 1, -1, -1):
                for row, column in (y - down, x), (y, x - across):
                    if 0 <= row < height and 0 <= column < width:
                        change = 3  # noise is free
                        for c in range(3):
                            change = max(
                                change, abs(np.int32(image[y, x, c]) - image[row, column, c])
                            )
                        distance[y, x] = min(
                            distance[y, x], distance[row, column] + stride + change - 3
                        )
    return distance
