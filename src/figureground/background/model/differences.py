"""Where a frame differs enough from its background for the network to be asked."""

import cv2
import numpy as np

from figureground._core.jit import kernel
from figureground._core.types import Floats, Mask, Pixels
from figureground.background.model.change import STRIDE
from figureground.vision.windows import Window

# Chosen by hand.
_BLOCK = 4  # pixels a side
_NOISE = 8  # levels of difference that are no change
_SPREADS = 2.5  # and how many of a pixel's spreads are added to that
_CHANGED_SHARE = 0.3  # of a block's pixels
_CONTEXT = 16  # pixels around what differs


def difference(frame: Pixels, plate: Pixels) -> tuple[Pixels, Floats]:
    """How far `frame` is from `plate` in its worst channel, and in gray with a sign."""
    distances = np.empty(frame.shape[:2], np.uint8)
    gray = np.empty(frame.shape[:2], np.float32)
    _difference(frame.ravel(), plate.ravel(), distances.ravel(), gray.ravel())
    return distances, gray


def find_windows(distances: Pixels, spread: Floats, figures: Mask) -> list[Window]:
    """Boxes, none overlapping, around what is unusual and where `figures` last were."""
    height, width = distances.shape
    changed = np.zeros((-(-height // _BLOCK), -(-width // _BLOCK)), np.uint8)
    _count_changed(distances, spread, figures.view(np.uint8), changed)
    reach = 2 * _CONTEXT // _BLOCK + 1
    near = cv2.dilate(
        (changed > _CHANGED_SHARE * _BLOCK**2).view(np.uint8), np.ones((reach, reach))
    )
    step = STRIDE // _BLOCK
    grid = cv2.dilate(near, np.ones((step, step)), anchor=(0, 0))[::step, ::step].copy()
    while True:
        boxes = cv2.connectedComponentsWithStats(grid, connectivity=4)[2][1:].tolist()
        if all(across * down == area for _, _, across, down, area in boxes):
            return [Window(*(STRIDE * side for side in box[:4])) for box in boxes]
        for x, y, across, down, _ in boxes:
            grid[y : y + down, x : x + across] = 1


@kernel
def _difference(frame: Pixels, plate: Pixels, distances: Pixels, gray: Floats) -> None:
    real = np.float32
    for i in range(len(distances)):
        red = real(frame[3 * i]) - real(plate[3 * i])
        green = real(frame[3 * i + 1]) - real(plate[3 * i + 1])
        blue = real(frame[3 * i + 2]) - real(plate[3 * i + 2])
        distances[i] = np.int32(max(abs(red), abs(green), abs(blue)))
        gray[i] = real(0.299) * red + real(0.587) * green + real(0.114) * blue


@kernel
def _count_changed(distances: Pixels, spread: Floats, figures: Pixels, counts: Pixels) -> None:
    columns = np.empty(_BLOCK * counts.shape[1], np.uint8)
    for block in range(len(counts)):
        columns[:] = 0
        for y in range(_BLOCK * block, min(_BLOCK * (block + 1), len(distances))):
            distance = distances[y]
            usual = spread[y]
            figure = figures[y]
            for x in range(len(distance)):
                threshold = np.float32(_NOISE) + np.float32(_SPREADS) * usual[x]
                columns[x] += (np.float32(distance[x]) > threshold) | figure[x]
        for x in range(counts.shape[1]):
            for step in range(_BLOCK):
                counts[block, x] += columns[_BLOCK * x + step]
