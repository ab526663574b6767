"""The figures in a mask, each scaled to one height and centred on its upper half."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike

from figureground._core.checks import white_level
from figureground._core.errors import UsageError
from figureground._core.types import Box, Pixels

HEIGHT, WIDTH = 64, 48
_LEAST_HEIGHT = 16  # pixels
_SCRAP = 0.03  # of a figure's area


class Silhouette(NamedTuple):
    """A figure in 0..255 at HEIGHT by WIDTH, where it was, and whether the border cuts it."""

    image: Pixels
    box: Box
    x: float  # of its upper half's centre
    is_cut: bool


def binarise(mask: ArrayLike) -> Pixels:
    """0 or 1 for each pixel, whether the mask holds bools, 0 and 1, or noisy gray levels."""
    array = np.asarray(mask)
    if array.ndim not in (2, 3) or not array.size or array.dtype.kind not in "biuf":
        raise UsageError(f"a silhouette must be an (H, W) mask, not {array.dtype} {array.shape}.")
    array = array[..., 0] if array.ndim == 3 else array
    if array.dtype != bool:
        array = array > white_level(array) / 2
    if np.count_nonzero(array) > 0.75 * array.size:  # dark figures on white
        array = ~array
    return np.ascontiguousarray(array).view(np.uint8)


def find_silhouettes(mask: Pixels) -> list[Silhouette]:
    """The figures in a mask of 0 and 1. Parts above one another, or nearly touching, are one."""
    left, top, across, down = cv2.boundingRect(mask)
    if down < _LEAST_HEIGHT:
        return []
    _, parts, stats, _ = cv2.connectedComponentsWithStats(
        mask[top : top + down, left : left + across]
    )
    found = []
    for members, (x, y, right, bottom) in _group(stats):
        width, height = right - x, bottom - y
        if height >= max(_LEAST_HEIGHT, 0.9 * width):
            levels = np.zeros(len(stats), np.uint8)
            levels[members] = 255
            image, centre = normalise(levels.take(parts[y:bottom, x:right]))
            x, y = x + left, y + top
            is_cut = min(x, y, mask.shape[1] - x - width, len(mask) - y - height) == 0
            found.append(Silhouette(image, (x, y, width, height), x + centre, is_cut))
    return found


def normalise(figure: Pixels) -> tuple[Pixels, float]:
    """A tightly cropped figure at the standard size, and the x on which it was centred."""
    upper = cv2.moments(figure[: max(1, len(figure) // 2)])
    centre, scale = upper["m10"] / max(upper["m00"], 1), HEIGHT / len(figure)
    across = max(1, round(scale * figure.shape[1]))
    small = cv2.resize(figure, (across, HEIGHT), interpolation=cv2.INTER_AREA)
    stretch = scale * figure.shape[1] / across
    shift = WIDTH / 2 - scale * (centre + 0.5) + (stretch - 1) / 2
    return cv2.warpAffine(
        small, np.array([[stretch, 0, shift], [0, 1, 0]]), (WIDTH, HEIGHT)
    ), centre


def _group(stats: np.ndarray) -> list[tuple[list[int], list[int]]]:
    groups: list[tuple[list[int], list[int]]] = []  # parts, and left, top, right and bottom
    for part in 1 + np.argsort(-stats[1:, cv2.CC_STAT_AREA], stable=True)[:40]:
        x, y, width, height, area = stats[part].tolist()
        for members, edges in groups:
            tall = max(edges[3] - edges[1], 2 * (edges[2] - edges[0]))
            aside = max(x - edges[2], edges[0] - x - width) / tall
            apart = max(y - edges[3], edges[1] - y - height) / tall
            is_scrap = area < _SCRAP * stats[members[0], cv2.CC_STAT_AREA]
            # Another person stands beside a figure; a lost limb is short, or above or below it.
            if aside < (0.12 if height < 0.5 * tall else -0.05) and apart < (
                0.03 if is_scrap else 0.25
            ):
                if not is_scrap or (aside < 0.02 and area > 3):
                    members.append(part)
                    edges[:] = (
                        min(edges[0], x),
                        min(edges[1], y),
                        max(edges[2], x + width),
                        max(edges[3], y + height),
                    )
                break
        else:
            groups.append(([part], [x, y, x + width, y + height]))
    return groups
