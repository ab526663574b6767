"""What earlier frames add: the motion cue, and steadiness for models with no memory."""

import cv2
import numpy as np

from figureground._core.types import Floats, Pixels

# Chosen by hand.
_STILL = 5.0  # levels of local change beyond which little of the last matte is kept
_LAST_WEIGHT = 0.65  # of the last matte, where nothing has changed


class History:
    """The last three small frames in gray, newest first."""

    def __init__(self) -> None:
        self._grays: list[Pixels] = []

    def add(self, small: Pixels) -> None:
        """Move on to the next frame."""
        gray = cv2.cvtColor(small, cv2.COLOR_RGB2GRAY)
        self._grays = [gray, *(self._grays or [gray, gray])[:2]]

    def motion(self) -> list[Floats]:
        """Each of the two earlier frames less this one, in 0..1."""
        now, *earlier = self._grays
        return [
            cv2.addWeighted(one, 1 / 255, now, -1 / 255, 0, dtype=cv2.CV_32F) for one in earlier
        ]


def smooth(alpha: Floats, last: Floats, motion: Floats) -> Floats:
    """`alpha` blended with the `last` where there is no `motion`, for models before version 3."""
    change = cv2.blur(cv2.convertScaleAbs(motion, alpha=255), (3, 3))
    change = cv2.dilate(change, np.ones((5, 5), np.uint8))
    weight = _LAST_WEIGHT * np.clip(1.25 - change / np.float32(_STILL), 0, 1)
    # A large change in a still picture is a correction, not flicker.
    return alpha + weight * (1 - np.abs(last - alpha)) * (last - alpha)
