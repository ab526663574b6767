"""The black bars of a letterboxed or pillarboxed picture."""

import numpy as np

from figureground._core.types import Mask, Pixels

# Chosen by hand.
_BLACK = 20  # levels; some encoders leave video's black of 16 in a full-range file
_RINGING = 8  # levels by which compression disturbs a bar
_THINNEST = 0.01  # of the picture's side
_STRAIGHT_EDGE = 0.4  # of the line beside a bar, that must be brighter than it


def find_bars(image: Pixels) -> Mask | None:
    """bool (H, W): whole rows or columns of flat black at the edges, or None if there are none."""
    if image[0, 0].max() > _BLACK and image[-1, -1].max() > _BLACK:
        return None
    bars = np.zeros(image.shape[:2], bool)
    for turned, marked in (image, bars), (image.swapaxes(0, 1), bars.T):
        for lines, own in (turned, marked), (turned[::-1], marked[::-1]):
            own[: _thickness(lines)] = True
    return bars if bars.any() else None


def _thickness(lines: Pixels) -> int:
    brightest = lines[:, ::4].max((1, 2))
    level = int(brightest[0])
    if level > _BLACK:
        return 0
    thickness = int(np.argmax(brightest > level + _RINGING))
    if thickness < max(2, _THINNEST * len(lines)):
        return 0
    # A bar ends in a straight edge; a dark room has none.
    after = lines[min(thickness + 1, len(lines) - 1)].max(1)
    return thickness if np.mean(after > level + _RINGING) > _STRAIGHT_EDGE else 0
