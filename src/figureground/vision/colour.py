"""Telling colour pictures from gray ones."""

import cv2

from figureground._core.types import Pixels

_GRAY = 12  # levels between channels that compression leaves in a gray picture; chosen by hand


def has_colour(image: Pixels) -> bool:
    """Whether an RGB or RGBA image is more than gray."""
    red, green, blue = cv2.split(image)[:3]
    return bool(max(cv2.norm(green, other, cv2.NORM_INF) for other in (red, blue)) > _GRAY)
