"""Showing a mask on its frame."""

import cv2
import numpy as np

from figureground._core.types import Pixels

_TINT = (255, 40, 120)


def tinted(frame: Pixels, levels: Pixels) -> Pixels:
    """The frame, tinted where `levels` is not zero."""
    tint = np.hstack([0.55 * np.eye(3), 0.45 * np.array(_TINT)[:, None]])
    return cv2.copyTo(cv2.transform(frame, tint), levels, frame.copy())
