"""Arithmetic on boxes, (x, y, width, height)."""

from collections.abc import Iterable

import cv2
import numpy as np

from figureground._core.types import Box, Mask, Pixels


def area(box: Box) -> int:
    return box[2] * box[3]


def centre(box: Box) -> np.ndarray:
    x, y, width, height = box
    return np.array([x + width / 2, y + height / 2])


def shared_area(one: Box, other: Box) -> int:
    across = min(one[0] + one[2], other[0] + other[2]) - max(one[0], other[0])
    down = min(one[1] + one[3], other[1] + other[3]) - max(one[1], other[1])
    return max(across, 0) * max(down, 0)


def iou(one: Box, other: Box) -> float:
    shared = shared_area(one, other)
    return shared / max(area(one) + area(other) - shared, 1)


def union(boxes: Iterable[Box]) -> Box:
    """The smallest box that holds them all."""
    edges = [(x, y, x + width, y + height) for x, y, width, height in boxes]
    lefts, tops, rights, bottoms = zip(*edges, strict=True)
    return min(lefts), min(tops), max(rights) - min(lefts), max(bottoms) - min(tops)


def as_index(box: Box) -> tuple[slice, slice]:
    x, y, width, height = box
    return np.s_[y : y + height, x : x + width]


def index_around(mask: Mask | Pixels, margin: int) -> tuple[slice, slice]:
    """The mask's bounding box and a margin, as far as the picture goes."""
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
    rows = slice(max(y - margin, 0), min(y + height + margin, mask.shape[0]))
    columns = slice(max(x - margin, 0), min(x + width + margin, mask.shape[1]))
    return rows, columns
