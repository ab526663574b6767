"""What a box and strokes say of pixels that they do not label, in units of energy."""

import cv2
import numpy as np

from figureground._core.jit import kernel
from figureground._core.types import Floats, Mask, Pixels

# These priors are not in the paper. Their weights were chosen by hand; those of the box, while
# looking at results on the MSRC photos.
_BOX_BONUS = 0.3  # energy for the object, all over the box
_SIDE_PENALTY = 1.0  # energy against it at each side of the box
_SIDE_DECAY = 0.15  # of the box, over which that penalty falls by a factor of e
_BORDER_OFFSET = 0.1  # of the box; a side at the picture's border counts as so much farther off
_STROKE_WEIGHT = 8.0  # energy on a stroke
_STROKE_DECAY = 40.0  # geodesic distance, in levels, over which that falls by a factor of e
_CROSSING_COST = 120  # levels of geodesic distance across the whole picture where it is plain
_NOISE = 3  # levels between neighbours that add no distance
_PERSON_WEIGHT = 40.0  # energy where the network is sure
_STROKE_PRIORITY = 3  # so a stroke overrules the network wherever a third of its weight arrives


def box_prior(height: int, width: int, at_border: tuple[bool, bool, bool, bool]) -> Floats:
    """The object is likelier in the middle of its box than by its sides.

    `at_border` says which of left, top, right and bottom touch the picture's edge.
    """

    def side_weight(length: int, first: bool, last: bool) -> Floats:
        place = (np.arange(length, dtype=np.float32) + 0.5) / length
        distance = np.minimum(place + _BORDER_OFFSET * first, 1 - place + _BORDER_OFFSET * last)
        return np.exp(-distance / _SIDE_DECAY)

    across = side_weight(width, *at_border[::2])
    down = side_weight(height, *at_border[1::2])
    return np.subtract(_BOX_BONUS, _SIDE_PENALTY * (across + down[:, None]), dtype=np.float32)


def person_prior(probability: Floats, strokes: Floats) -> Floats:
    """The network outweighs colour where it is sure, but gives way to a `stroke_prior`."""
    sign = 2 * probability - 1
    overruled = np.clip(-sign * strokes * (_STROKE_PRIORITY / _STROKE_WEIGHT), 0, 1)
    return _PERSON_WEIGHT * sign * np.abs(sign) * (1 - overruled)


def stroke_prior(image: Pixels, keep: Mask, remove: Mask) -> Floats:
    """A prior that decays with the geodesic distance from the strokes, so edges stop it."""
    denoised = cv2.medianBlur(image, 3)
    step_cost = np.float32(_CROSSING_COST / np.sqrt(keep.size))
    prior = np.zeros(keep.shape, np.float32)
    for seeds, weight in (keep, _STROKE_WEIGHT), (remove, -_STROKE_WEIGHT):
        if seeds.any():
            prior += weight * np.exp(-_geodesic(denoised, seeds, step_cost) / _STROKE_DECAY)
    return prior


@kernel
def _geodesic(image: Pixels, seeds: Mask, step_cost: np.float32) -> Floats:
    """The distance from `seeds`, by raster scans. A step costs `step_cost` plus its contrast."""
    height, width = seeds.shape
    distance = np.where(seeds, np.float32(0), np.float32(1000))
    for down, across in (1, 1), (-1, -1), (1, -1), (-1, 1):
        for y in range(height) if down > 0 else range(height - 1, -1, -1):
            for x in range(width) if across > 0 else range(width - 1, -1, -1):
                for row, column in (y - down, x), (y, x - across):
                    if 0 <= row < height and 0 <= column < width:
                        change = _NOISE
                        for c in range(3):
                            difference = np.int32(image[y, x, c]) - image[row, column, c]
                            change = max(change, abs(difference))
                        through = distance[row, column] + step_cost + change - _NOISE
                        distance[y, x] = min(distance[y, x], through)
    return distance
