"""Arithmetic on boxes, (x, y, width, height)."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from figureground._core.types import Box


def area(box: ArrayLike) -> float:
    return float(np.prod(np.asarray(box)[2:]))


def centre(box: ArrayLike) -> np.ndarray:
    corner, extent = np.reshape(box, (2, 2))
    return corner + extent / 2


def shared_area(one: ArrayLike, other: ArrayLike) -> float:
    (corner, extent), (other_corner, other_extent) = np.reshape([one, other], (2, 2, 2))
    sides = np.minimum(corner + extent, other_corner + other_extent)
    return float((sides - np.maximum(corner, other_corner)).clip(0).prod())


def iou(one: ArrayLike, other: ArrayLike) -> float:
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
