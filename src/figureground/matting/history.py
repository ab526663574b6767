"""What earlier frames add: the motion cue, and temporal smoothing where nothing moves."""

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
        self._last: Floats | None = None

    def add(self, small: Pixels) -> None:
        """Move on to the next frame."""
        gray = cv2.cvtColor(small, cv2.COLOR_RGB2GRAY)
        self._grays = [gray, *(self._grays or [gray, gray])[:2]]
        change = cv2.dilate(
            cv2.blur(cv2.absdiff(*self._grays[:2]), (3, 3)), np.ones((5, 5), np.uint8)
        )
        self._weight = cv2.LUT(change, _WEIGHT_BY_CHANGE)

    def motion(self) -> list[Floats]:
        """Each of the two earlier frames less this one, in 0..1."""
        now, *earlier = self._grays
        return [
            cv2.addWeighted(one, 1 / 255, now, -1 / 255, 0, dtype=cv2.CV_32F) for one in earlier
        ]

    @property
    def last_alpha(self) -> Floats:
        """The last result of `smooth`, or zeros."""
        return np.zeros_like(self._weight) if self._last is None else self._last

    def smooth(self, alpha: Floats) -> Floats:
        """`alpha` blended with the last where nothing moved, so with no trail."""
        last = alpha if self._last is None else self._last
        # A large change in a still picture is a correction, not flicker.
        weight = self._weight * (1 - np.abs(last - alpha))
        self._last = alpha + weight * (last - alpha)
        return self._last


_WEIGHT_BY_CHANGE = (_LAST_WEIGHT * np.clip(1.25 - np.arange(256) / _STILL, 0, 1)).astype(
    np.float32
)
