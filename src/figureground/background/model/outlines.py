"""A second opinion on the network's figures: a real one has its outline in the frame."""

import cv2
import numpy as np
from numpy.typing import NDArray

from figureground._core.jit import kernel
from figureground._core.types import Floats, Mask, Pixels

# Chosen by hand.
_REACH = 2  # pixels to either side of an outline
_SHARPER = 1.25  # times the contrast in the plate, that a real outline has in the frame


def without_edges(figures: Mask, frame: Pixels, plate: Pixels, sharper: float = _SHARPER) -> Mask:
    """The parts of `figures` whose outline is hardly sharper in the frame than in the plate.

    A patch that is mistaken for a figure is not learned, so it would stay different for ever.
    """
    count, parts = cv2.connectedComponents(figures.view(np.uint8))
    in_frame, in_plate = _contrasts(parts, count, frame, plate)
    return (in_frame < sharper * in_plate).take(parts)


@kernel
def _contrasts(parts: NDArray[np.int32], count: int, frame: Pixels, plate: Pixels) -> Floats:
    """The sums, for each part, of the differences across its outline in either image."""
    sums = np.zeros((2, count), np.float32)
    for y in range(_REACH, len(parts) - _REACH - 1):
        for x in range(_REACH, parts.shape[1] - _REACH - 1):
            for down, across in (0, 1), (1, 0):
                here, there = parts[y, x], parts[y + down, x + across]
                if here == there:
                    continue
                near = y - _REACH * down, x - _REACH * across
                far = y + (_REACH + 1) * down, x + (_REACH + 1) * across
                # A thin figure ends before the inner point is reached.
                near = near if parts[near] == here else (y, x)
                far = far if parts[far] == there else (y + down, x + across)
                for side, image in enumerate((frame, plate)):
                    for c in range(3):
                        step = np.float32(image[near][c]) - np.float32(image[far][c])
                        sums[side, max(here, there)] += abs(step)
    return sums
