"""Changing an image's size, and mapping coordinates between sizes."""

from functools import lru_cache

import cv2
import numpy as np

from figureground._core.jit import kernel
from figureground._core.types import Homography, Pixels


def shrink(image: Pixels, factor: int) -> Pixels:
    """Average blocks of `factor` pixels a side of an RGB image; edge pixels fill the last ones."""
    if factor == 1:
        return image
    height, width = image.shape[:2]
    small = np.empty((-(-height // factor), -(-width // factor), 3), np.uint8)
    _average_blocks(image.reshape(height, -1), factor, small.reshape(len(small), -1))
    return small


def enlarge(small: np.ndarray, factor: int, shape: tuple[int, ...]) -> np.ndarray:
    """The inverse of `shrink`, for any planes: stretched bilinearly and cut to `shape`."""
    if factor == 1:
        return small
    return cv2.resize(small, None, fx=factor, fy=factor)[: shape[0], : shape[1]]


def resize(image: Pixels, size: tuple[int, int]) -> Pixels:
    """The image at `size` (width, height), without aliasing."""
    if size == image.shape[1::-1]:
        return image
    method = cv2.INTER_AREA if size[0] < image.shape[1] else cv2.INTER_CUBIC
    return cv2.resize(image, size, interpolation=method)


def letterbox(image: Pixels, size: tuple[int, int]) -> Pixels:
    """The image in the middle of a black one of `size` (width, height), which is no smaller."""
    across, down = size[0] - image.shape[1], size[1] - len(image)
    if not (across or down):
        return image
    top, left = down // 2, across // 2
    return cv2.copyMakeBorder(image, top, down - top, left, across - left, cv2.BORDER_CONSTANT)


def rescaling(factor_x: float, factor_y: float) -> Homography:
    """The map from pixel centres of an image to those of a copy enlarged by the given factors."""
    return np.array(
        [[factor_x, 0, (factor_x - 1) / 2], [0, factor_y, (factor_y - 1) / 2], [0, 0, 1]]
    )


def at_scale(homography: Homography, factor: float) -> Homography:
    """The same homography between copies of both images enlarged by `factor`."""
    there, back = _rescalings(factor)
    return there @ homography @ back


@lru_cache
def _rescalings(factor: float) -> tuple[Homography, Homography]:
    return rescaling(factor, factor), rescaling(1 / factor, 1 / factor)


@kernel
def _average_blocks(rows: Pixels, factor: int, small: Pixels) -> None:
    height, length = rows.shape
    padded = small.shape[1] * factor
    columns = np.empty(padded, np.uint16)
    share = np.float32(1 / factor**2)
    for y in range(len(small)):
        for i in range(length):
            columns[i] = 0
        for step in range(factor):
            row = rows[min(y * factor + step, height - 1)]
            for i in range(length):
                columns[i] += row[i]
        for i in range(length, padded):
            columns[i] = columns[i - 3]
        out = small[y]
        for x in range(len(out) // 3):
            red = green = blue = 0
            for step in range(factor):
                # Unsigned indices spare Numba's wrap-around check.
                at = np.uint32(3 * (x * factor + step))
                red += columns[at]
                green += columns[at + np.uint32(1)]
                blue += columns[at + np.uint32(2)]
            out[3 * x] = np.float32(red) * share + np.float32(0.5)
            out[3 * x + 1] = np.float32(green) * share + np.float32(0.5)
            out[3 * x + 2] = np.float32(blue) * share + np.float32(0.5)
