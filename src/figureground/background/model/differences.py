"""Where a frame differs enough from its background for the network to be asked."""

import cv2
import numpy as np

from figureground._core.jit import kernel
from figureground._core.types import Floats, Mask, Pixels
from figureground.background.model.change import STRIDE
from figureground.vision.windows import Window

_BLOCK = 4
_ODD_SHARE = 0.3  # of a block's pixels
_CONTEXT = 16  # pixels around what differs


def measure(frame: Pixels, plate: Pixels) -> tuple[Pixels, Floats]:
    """How far `frame` is from `plate` in its worst channel, and in gray with a sign."""
    misses, gray = np.empty(frame.shape[:2], np.uint8), np.empty(frame.shape[:2], np.float32)
    _measure(frame.ravel(), plate.ravel(), misses.ravel(), gray.ravel())
    return misses, gray


def find_windows(misses: Pixels, spread: Floats, figures: Mask) -> list[Window]:
    """Boxes, none overlapping, around what is unusual and where `figures` last were."""
    height, width = misses.shape
    odd = np.zeros((-(-height // _BLOCK), -(-width // _BLOCK)), np.uint8)
    _count_odd(misses, spread, figures.view(np.uint8), odd)
    reach = 2 * _CONTEXT // _BLOCK + 1
    near = cv2.dilate((odd > _ODD_SHARE * _BLOCK**2).view(np.uint8), np.ones((reach, reach)))
    step = STRIDE // _BLOCK
    grid = cv2.dilate(near, np.ones((step, step)), anchor=(0, 0))[::step, ::step].copy()
    while True:
        boxes = cv2.connectedComponentsWithStats(grid, connectivity=4)[2][1:].tolist()
        if all(across * down == area for _, _, across, down, area in boxes):
            return [Window(*(STRIDE * side for side in box[:4])) for box in boxes]
        for x, y, across, down, _ in boxes:
            grid[y : y + down, x : x + across] = 1


@kernel
def _measure(frame: Pixels, plate: Pixels, misses: Pixels, gray: Floats) -> None:
    real = np.float32
    for i in range(len(misses)):
        red = real(frame[3 * i]) - real(plate[3 * i])
        green = real(frame[3 * i + 1]) - real(plate[3 * i + 1])
        blue = real(frame[3 * i + 2]) - real(plate[3 * i + 2])
        misses[i] = np.int32(max(abs(red), abs(green), abs(blue)))
        gray[i] = real(0.299) * red + real(0.587) * green + real(0.114) * blue


@kernel
def _count_odd(misses: Pixels, spread: Floats, figures: Pixels, counts: Pixels) -> None:
    columns = np.empty(_BLOCK * counts.shape[1], np.uint8)
    for block in range(len(counts)):
        columns[:] = 0
        for y in range(_BLOCK * block, min(_BLOCK * (block + 1), len(misses))):
            miss, usual, figure = misses[y], spread[y], figures[y]
            for x in range(len(miss)):
                columns[x] += (
                    np.float32(miss[x]) > np.float32(8) + np.float32(2.5) * usual[x]
                ) | figure[x]
        for x in range(counts.shape[1]):
            for step in range(_BLOCK):
                counts[block, x] += columns[_BLOCK * x + step]
