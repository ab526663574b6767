"""What is plainly background: the network need not look at it, and is not believed about it."""

import cv2
import numpy as np

from figureground._core.jit import kernel
from figureground._core.types import Floats, Mask, Pixels
from figureground.matting.model import CUES, STRIDE
from figureground.matting.plate import FittedPlate
from figureground.matting.tiles import DOUBT
from figureground.vision.resample import shrink
from figureground.vision.shapes import grow
from figureground.vision.windows import Window

_BLOCK = 4
_PLAIN = 6  # levels; a block whose mean difference from the plate is no more is background
_EVIDENT = 12  # levels by which some pixel of a real object differs from the plate
_NEAR_PEOPLE = 9  # pixels; hair reaches beyond a segmentation
_CONTEXT = 20  # pixels around what differs


def find_window(
    small: Pixels, plate: FittedPlate, subject: Mask | None, person: Floats
) -> Window | None:
    """A box around what differs from the plate, unplated people, and where the subject was."""
    height, width = small.shape[:2]
    if subject is None:
        return Window.around(0, 0, width, height, STRIDE)
    red, green, blue = cv2.split(shrink(cv2.absdiff(small, plate.lit), _BLOCK))
    differs = np.maximum(np.maximum(red, green), blue) > _PLAIN
    covered, likely = plate.covered[::_BLOCK, ::_BLOCK], person[::_BLOCK, ::_BLOCK] > 0.2
    busy = np.where(covered, differs, likely) | subject[::_BLOCK, ::_BLOCK]
    if not busy.any():
        return None
    x, y, across, down = (_BLOCK * part for part in cv2.boundingRect(busy.view(np.uint8)))
    return Window.around(
        max(x - _CONTEXT, 0),
        max(y - _CONTEXT, 0),
        min(x + across + _CONTEXT, width),
        min(y + down + _CONTEXT, height),
        STRIDE,
    )


def clear_unfounded(alpha: Floats, small: Pixels, plate: FittedPlate, person: Floats) -> None:
    """Zero each island of `alpha` in which no opaque pixel differs from the plate.

    The network fills in clothes of the wall's colour from what surrounds them; now and then it
    fills in a piece of bare wall the same way. Where there is no plate, an island needs a `person`.
    """
    alike = cv2.inRange(cv2.absdiff(small, plate.lit), (0, 0, 0), (_EVIDENT,) * 3)
    evident = ((alike == 0) & plate.covered | (person > 0.5) & ~plate.covered) & (alpha > 0.5)
    # Dilation joins loose hair to its head.
    present = cv2.dilate((alpha > DOUBT).view(np.uint8), np.ones((9, 9), np.uint8))
    count, islands = cv2.connectedComponents(present)
    founded = np.zeros(count, bool)
    founded[islands[evident]] = True
    if not founded[1:].all():
        alpha *= founded[islands]


def keep_people(alpha: Floats, person: Floats) -> None:
    """Fade `alpha` out away from people."""
    near = grow(person > 0.3, _NEAR_PEOPLE).astype(np.float32)
    alpha *= cv2.blur(near, (5, 5))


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
