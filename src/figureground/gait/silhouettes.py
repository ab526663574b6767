"""The figures in a mask, each scaled to one height and centred on its upper half."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike

from figureground._core.checks import as_image, white_level
from figureground._core.errors import UsageError
from figureground._core.types import Box, Pixels
from figureground.vision.colour import has_colour

HEIGHT, WIDTH = 64, 48
# Chosen by hand.
_LEAST_HEIGHT = 16  # pixels
_LEAST_ASPECT = 0.9  # a figure's height over its width
_MOST_FOREGROUND = 0.75  # of a mask; with more, it has dark figures on white
_MOST_PARTS = 40  # connected components of a mask, the largest first
_SPECK = 0.03  # of a figure's area
_NOISE_AREA = 3  # pixels; so small a speck is never joined
# The widest gaps over which a part joins a figure, in that figure's heights.
_LIMB_ASIDE = 0.12  # for a part under half as tall
_BODY_ASIDE = -0.05  # a taller part must overlap, or it is another person
_PART_ABOVE = 0.25  # or below
_SPECK_ASIDE, _SPECK_ABOVE = 0.02, 0.03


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
        raise UsageError(f"each of `masks` must be (H, W), not {array.dtype} {array.shape}.")
    if array.ndim == 3:
        if array.shape[2] > 1 and has_colour(as_image(array, "masks")):
            raise UsageError(
                "`masks` holds colour frames; make masks with figureground.background.Subtractor, "
                "or give the video to figureground.enroll or figureground.identify."
            )
        array = array[..., 0]
    if array.dtype != bool:
        array = array > white_level(array) / 2
    if np.count_nonzero(array) > _MOST_FOREGROUND * array.size:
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
        if height >= max(_LEAST_HEIGHT, _LEAST_ASPECT * width):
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
    centre = upper["m10"] / max(upper["m00"], 1)
    scale = HEIGHT / len(figure)
    across = max(1, round(scale * figure.shape[1]))
    small = cv2.resize(figure, (across, HEIGHT), interpolation=cv2.INTER_AREA)
    stretch = scale * figure.shape[1] / across
    shift = WIDTH / 2 - scale * (centre + 0.5) + (stretch - 1) / 2
    warp = np.array([[stretch, 0, shift], [0, 1, 0]])
    return cv2.warpAffine(small, warp, (WIDTH, HEIGHT)), centre


def _group(stats: np.ndarray) -> list[tuple[list[int], list[int]]]:
    """Each figure's connected components, and its left, top, right and bottom."""
    groups: list[tuple[list[int], list[int]]] = []
    for part in 1 + np.argsort(-stats[1:, cv2.CC_STAT_AREA], stable=True)[:_MOST_PARTS]:
        x, y, width, height, area = stats[part].tolist()
        for members, edges in groups:
            left, top, right, bottom = edges
            tall = max(bottom - top, 2 * (right - left))
            aside = max(x - right, left - x - width) / tall
            above = max(y - bottom, top - y - height) / tall
            is_speck = area < _SPECK * stats[members[0], cv2.CC_STAT_AREA]
            is_in_line = aside < (_LIMB_ASIDE if height < tall / 2 else _BODY_ASIDE)
            if is_in_line and above < (_SPECK_ABOVE if is_speck else _PART_ABOVE):
                if not is_speck or (aside < _SPECK_ASIDE and area > _NOISE_AREA):
                    members.append(part)
                    edges[:2] = min(left, x), min(top, y)
                    edges[2:] = max(right, x + width), max(bottom, y + height)
                break
        else:
            groups.append(([part], [x, y, x + width, y + height]))
    return groups
