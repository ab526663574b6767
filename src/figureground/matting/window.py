"""What is plainly background: the network need not look at it, and is not believed about it."""

from typing import NamedTuple

import cv2
import numpy as np

from figureground._core.jit import kernel
from figureground._core.types import Floats, Mask, Pixels
from figureground.matting.model import STRIDE
from figureground.matting.plate import FittedPlate
from figureground.matting.tiles import DOUBT
from figureground.vision.resample import shrink

_BLOCK = 4
_PLAIN = 6  # levels; a block whose mean difference from the plate is no more is background
_EVIDENT = 12  # levels by which some pixel of a real object differs from the plate
_CONTEXT = 20  # pixels around what differs


class Window(NamedTuple):
    """A box on the network's grid, which may overhang the frame's right and bottom edges."""

    x: int
    y: int
    width: int
    height: int

    @classmethod
    def around(cls, left: int, top: int, right: int, bottom: int) -> "Window":
        x, y = left // STRIDE * STRIDE, top // STRIDE * STRIDE
        return cls(x, y, -((x - right) // STRIDE) * STRIDE, -((y - bottom) // STRIDE) * STRIDE)


def find_window(small: Pixels, plate: FittedPlate, subject: Mask | None) -> Window | None:
    """A box around what differs from the plate and where the subject was, if anything."""
    height, width = small.shape[:2]
    if subject is None:
        return Window.around(0, 0, width, height)
    red, green, blue = cv2.split(shrink(cv2.absdiff(small, plate.lit), _BLOCK))
    differs = np.maximum(np.maximum(red, green), blue) > _PLAIN
    busy = differs & plate.covered[::_BLOCK, ::_BLOCK] | subject[::_BLOCK, ::_BLOCK]
    if not busy.any():
        return None
    x, y, across, down = (_BLOCK * part for part in cv2.boundingRect(busy.view(np.uint8)))
    return Window.around(
        max(x - _CONTEXT, 0),
        max(y - _CONTEXT, 0),
        min(x + across + _CONTEXT, width),
        min(y + down + _CONTEXT, height),
    )


def clear_unfounded(alpha: Floats, small: Pixels, plate: FittedPlate) -> None:
    """Zero each island of `alpha` in which no opaque pixel differs from the plate.

    The network fills in clothes of the wall's colour from what surrounds them; now and then it
    fills in a piece of bare wall the same way.
    """
    alike = cv2.inRange(cv2.absdiff(small, plate.lit), (0, 0, 0), (_EVIDENT,) * 3)
    evident = (alike == 0) & plate.covered & (alpha > 0.5)
    # Dilation joins loose hair to its head.
    present = cv2.dilate((alpha > DOUBT).view(np.uint8), np.ones((9, 9), np.uint8))
    count, islands = cv2.connectedComponents(present)
    founded = np.zeros(count, bool)
    founded[islands[evident]] = True
    if not founded[1:].all():
        alpha *= founded[islands]


def cut_planes(small: Pixels, plate: FittedPlate, window: Window) -> Floats:
    """Eleven planes of the window in 0..1: frame, lit plate, coverage, plate as shot, coverage.

    The first seven are the coarse network's cues, and the last four end the refiner's guide.
    """
    planes = np.empty((11, window.height, window.width), np.float32)
    for first, image in (0, small), (3, plate.lit), (7, plate.as_shot):
        _split_channels(
            image.reshape(len(image), -1), window.y, window.x, planes[first : first + 3]
        )
    covered = plate.covered[window.y :, window.x :][: window.height, : window.width]
    overhang = (0, window.height - covered.shape[0]), (0, window.width - covered.shape[1])
    planes[6] = planes[10] = np.pad(covered, overhang, "edge")
    return planes


@kernel
def _split_channels(rows: Pixels, top: int, left: int, planes: Floats) -> None:
    width, unit = planes.shape[2], np.float32(1 / 255)
    for y in range(planes.shape[1]):
        row = rows[min(top + y, len(rows) - 1), 3 * left : 3 * (left + width)]
        inside = len(row) // 3
        for channel in range(3):
            out = planes[channel, y]
            for x in range(inside):
                out[x] = np.float32(row[np.uint32(3 * x + channel)]) * unit
            for x in range(inside, width):
                out[x] = out[inside - 1]
