"""Showing which trajectories were kept, and what the camera did."""

from collections.abc import Iterator

import cv2
import numpy as np

from figureground._core.types import Pixels
from figureground.actions.extraction import FrameTrajectories

_KEPT_COLOUR = (40, 230, 90)
_DROPPED_COLOUR = (255, 70, 70)
_STEADINESS = 0.9  # the share of its offset that the stabilised view keeps from frame to frame
_FRACTION_BITS = 3  # OpenCV draws between pixels in fixed point


def draw_trajectories(frames: Iterator[FrameTrajectories]) -> Iterator[Pixels]:
    """Each frame with the trajectories that end on it, beside the same frame held steady."""
    offset = np.eye(3)
    for frame in frames:
        offset = frame.camera @ (np.eye(3) + _STEADINESS * (offset - np.eye(3)))
        drawn = frame.pixels.copy()
        steady = cv2.warpPerspective(
            drawn, offset, drawn.shape[1::-1], flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        )
        for points, colour in (frame.by_camera, _DROPPED_COLOUR), (frame.kept.points, _KEPT_COLOUR):
            lines = list(np.rint(2**_FRACTION_BITS * points).astype(np.int32))
            cv2.polylines(drawn, lines, False, colour, 1, cv2.LINE_AA, _FRACTION_BITS)
        yield np.hstack([drawn, steady])
