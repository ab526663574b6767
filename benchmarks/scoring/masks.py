"""Overlap of masks, and the groups that skin scores are reported in."""

import cv2
import numpy as np

# The levels of a true mask; the background is 0.
SUBJECT = 255
UNSCORED = 128
# Limits of CIE L*, from 0 to 100.
DARK_BELOW = 45
LIGHT_FROM = 60


def iou(found, truth) -> float:
    """Intersection over union of a boolean mask with a true one, less its unscored pixels."""
    subject = truth == SUBJECT
    union = (found | subject) & (truth != UNSCORED)
    return (found & subject).sum() / max(union.sum(), 1)


def pooled_iou(pairs) -> float:
    """Intersection over union of pairs of boolean masks, with all their pixels pooled."""
    both, either = np.sum([((one & other).sum(), (one | other).sum()) for one, other in pairs], 0)
    return both / either


def skin_tone(photo, skin) -> str:
    """By the median lightness of the true skin, so it mixes skin colour with exposure."""
    lightness = np.median(cv2.cvtColor(photo, cv2.COLOR_RGB2Lab)[skin, 0]) / 2.55
    if lightness < DARK_BELOW:
        return "dark"
    return "medium" if lightness < LIGHT_FROM else "light"
