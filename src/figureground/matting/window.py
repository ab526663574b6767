"""The part of a frame that the coarse network must look at, and its cues there."""

import cv2
import numpy as np

from figureground._core.jit import kernel
from figureground._core.types import Floats, Mask, Pixels
from figureground.matting.model import CUES, STRIDE
from figureground.matting.plate import FittedPlate
from figureground.vision.resample import shrink
from figureground.vision.windows import Window

# Chosen by hand.
BLOCK = 4  # pixels a side
_UNCHANGED = 6  # levels; a block whose mean difference from the plate is no more is background
_CONTEXT = 20  # pixels around what differs
_FAINT_PERSON = 0.2  # the probability from which a place is inside the window


def find_window(
    small: Pixels, plate: FittedPlate, subject: Mask | None, person: Floats
) -> Window | None:
    """A box around what differs from the plate, people, and where the subject was."""
    height, width = small.shape[:2]
    if subject is None:
        subject = plate.covered
    covered = plate.covered[::BLOCK, ::BLOCK]
    likely = person[::BLOCK, ::BLOCK] > _FAINT_PERSON
    active = covered & changed_blocks(small, plate) | likely | subject[::BLOCK, ::BLOCK]
    if not active.any():
        return None
    x, y, across, down = (BLOCK * part for part in cv2.boundingRect(active.view(np.uint8)))
    return Window.around(
        max(x - _CONTEXT, 0),
        max(y - _CONTEXT, 0),
        min(x + across + _CONTEXT, width),
        min(y + down + _CONTEXT, height),
        STRIDE,
    )


def changed_blocks(small: Pixels, plate: FittedPlate) -> Mask:
    """For each block of `BLOCK` pixels a side, whether it differs from the plate at all."""
    red, green, blue = cv2.split(shrink(cv2.absdiff(small, plate.lit), BLOCK))
    return np.maximum(np.maximum(red, green), blue) > _UNCHANGED


def cut_planes(
    small: Pixels, plate: FittedPlate, others: list[Floats], window: Window
) -> tuple[Floats, Floats]:
    """The coarse network's cues in a window, and the refiner's guide less its first six planes.

    `others` are the cues that follow the plate's coverage.
    """
    cues = np.empty((CUES, window.height, window.width), np.float32)
    guide = np.empty((10, window.height, window.width), np.float32)
    for image, planes in (small, cues[:3]), (plate.lit, cues[3:6]), (plate.as_shot, guide[6:9]):
        _split_channels(image.reshape(len(image), -1), window.y, window.x, planes)
    for plane, cue in zip([plate.covered, *others], cues[6:], strict=True):
        height, width = (inside := window.of(plane)).shape
        cue[:height, :width] = inside
        cue[:height, width:] = inside[:, -1:]
        cue[height:] = cue[height - 1]
    guide[9] = cues[6]
    return cues, guide


@kernel
def _split_channels(rows: Pixels, top: int, left: int, planes: Floats) -> None:
    width = planes.shape[2]
    unit = np.float32(1 / 255)
    for y in range(planes.shape[1]):
        row = rows[min(top + y, len(rows) - 1), 3 * left : 3 * (left + width)]
        inside = len(row) // 3
        for channel in range(3):
            out = planes[channel, y]
            for x in range(inside):
                out[x] = np.float32(row[np.uint32(3 * x + channel)]) * unit
            for x in range(inside, width):
                out[x] = out[inside - 1]
