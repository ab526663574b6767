"""A cheap guess at where something moves, which tells costlier methods where and when to look."""

import cv2
import numpy as np

from figureground._core.types import Box, Floats, Mask, Pixels
from figureground.vision.shapes import grow

# Chosen by hand.
_WORKING_PIXELS = 480 * 270
_CHANGE = 14  # gray levels; over the noise of compressed video
_MEMORY = 1.0  # seconds in which a thing that stops fades into the background
_SMALLEST = 12  # working pixels


class MotionDetector:
    """Compares each frame with a running mean of those before, `interval` seconds apart."""

    def __init__(self, interval: float) -> None:
        self._rate = min(1, interval / _MEMORY)
        self._mean: Floats | None = None

    def update(self, frame: Pixels) -> Mask:
        """Where an RGB frame has changed, at about 480x270."""
        scale = min(1, np.sqrt(_WORKING_PIXELS / (frame.shape[0] * frame.shape[1])))
        size = [max(1, round(scale * side)) for side in frame.shape[1::-1]]
        gray = cv2.blur(cv2.cvtColor(cv2.resize(frame, size), cv2.COLOR_RGB2GRAY), (3, 3))
        if self._mean is None:
            self._mean = gray.astype(np.float32)
        moving = cv2.absdiff(gray, cv2.convertScaleAbs(self._mean)) > _CHANGE
        cv2.accumulateWeighted(gray, self._mean, self._rate)
        return moving


def moving_boxes(moving: Mask, shape: tuple[int, ...]) -> list[Box]:
    """A box around each patch of `moving`, in a frame of `shape`."""
    if not moving.any():
        return []
    count, labels, stats, _ = cv2.connectedComponentsWithStats(grow(moving, 2).view(np.uint8))
    areas = np.bincount(labels[moving], minlength=count)
    boxes = stats[areas >= _SMALLEST, :4] * (shape[1] / moving.shape[1])
    return [tuple(box) for box in boxes.round().astype(int).tolist()]


def moves(box: Box, moving: Mask, shape: tuple[int, ...]) -> bool:
    """Whether anything in a box of a frame of `shape` is `moving`."""
    x, y, width, height = (round(side * moving.shape[1] / shape[1]) for side in box)
    return bool(moving[max(y, 0) : max(y + height + 1, 0), max(x, 0) : max(x + width + 1, 0)].any())
