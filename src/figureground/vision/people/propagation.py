"""Carrying what is known of one frame to later ones, by optical flow."""

from functools import lru_cache

import cv2
import numpy as np

from figureground._core.types import Floats, Pixels
from figureground.vision.shapes import grow

# Chosen by hand.
_STILL = 3  # levels
_LEAST_MOTION = 0.002  # the share of the frame that must change for flow to be worth finding


class Propagator:
    """Follows an RGB keyframe through the frames after it, in order.

    Attributes
    ----------
    flow
        From the latest frame back to the keyframe, (H, W, 2); None if nothing has moved.
    places
        The x and y in the keyframe of each pixel of the latest frame, (H, W, 2).
    mismatch
        The levels by which the keyframe, so moved, misses the latest frame.
    """

    def __init__(self, key: Pixels) -> None:
        self._key = key.copy()  # a caller may refill its frame
        self._gray_key = _gray(key)
        self._dis = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self._dis.setFinestScale(1)
        self.flow: Floats | None = None
        self.places = _grid(*key.shape[:2])
        self.mismatch = np.zeros_like(self._gray_key)

    def advance(self, frame: Pixels) -> None:
        """Move on to the next frame."""
        self.mismatch = _difference(frame, self._key)
        self.places = _grid(*frame.shape[:2])
        moving = self.mismatch > _STILL
        if np.count_nonzero(moving) < _LEAST_MOTION * moving.size:
            self.flow = None
            return
        self.flow = self._dis.calc(_gray(frame), self._gray_key, self.flow)
        # Flow spills from what moves onto a plain wall beside it.
        self.places = self.places + cv2.copyTo(self.flow, grow(moving, 3).view(np.uint8))
        self.mismatch = _difference(frame, self.carry(self._key))

    def carry(self, plane: np.ndarray) -> np.ndarray:
        """A plane of the keyframe, moved to the latest frame."""
        if self.flow is None:
            return plane
        return cv2.remap(
            plane, self.places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
        )


def _difference(one: Pixels, other: Pixels) -> Pixels:
    """In the colour that differs most: brown hair and green leaves can be the same gray."""
    red, green, blue = cv2.split(cv2.absdiff(one, other))
    return cv2.blur(cv2.max(cv2.max(red, green), blue), (3, 3))


def _gray(frame: Pixels) -> Pixels:
    return cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY)


@lru_cache(4)
def _grid(height: int, width: int) -> Floats:
    """The x and y of each pixel, (H, W, 2)."""
    return cv2.merge(list(np.indices((height, width), np.float32)[::-1]))
