"""Tidying and measuring masks."""

import cv2
import numpy as np

from figureground._core.types import Floats, Mask


def drop_specks(mask: Mask, least: float) -> Mask:
    """The mask without its parts of fewer than `least` pixels."""
    _, parts, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    kept = stats[:, cv2.CC_STAT_AREA] >= least
    kept[0] = False
    return kept.take(parts)


def fill_holes(mask: Mask, most: float) -> Mask:
    """The mask without its holes of up to `most` pixels."""
    return ~drop_specks(~mask, most + 1)


def parts_touching(mask: Mask, seeds: Mask) -> Mask:
    """The connected parts of `mask` that hold a pixel of `seeds`."""
    count, parts = cv2.connectedComponents(mask.view(np.uint8))
    kept = np.zeros(count, bool)
    kept[parts[seeds & mask]] = True
    return kept.take(parts)


def grow(mask: Mask, reach: int) -> Mask:
    """The mask widened by `reach` pixels on every side, or narrowed if that is negative."""
    square = np.ones((2 * abs(reach) + 1,) * 2, np.uint8)
    return (cv2.dilate if reach > 0 else cv2.erode)(mask.view(np.uint8), square).view(bool)


def distances_to(mask: Mask) -> Floats:
    """From each pixel to the mask."""
    return cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, 3)


def middle_of(mask: Mask) -> tuple[int, int]:
    """The (x, y) that is deepest in the mask, and so is in any other estimate of it too."""
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    inside = np.pad(mask[top : top + height, left : left + width], 1)
    x, y = cv2.minMaxLoc(distances_to(~inside))[3]
    return left + x - 1, top + y - 1
