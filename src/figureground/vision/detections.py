"""One person or thing in one frame, and its colours."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from figureground._core.types import Box, Floats, Mask, Pixels
from figureground.vision.boxes import as_index, union
from figureground.vision.people.segmentation import Point

# Chosen by hand.
_LEVELS = 6  # bins of each colour channel
_SAMPLES = 40  # pixels a side at which colours are counted


class Detection(NamedTuple):
    """`silhouette` spans the box, at any size. `parts` are a person's head and palms."""

    box: Box
    silhouette: Mask
    score: float = 1
    parts: Sequence[Point | None] = (None, None, None)


def joined(pieces: Sequence[Detection]) -> Detection:
    """One figure of several pieces, into which something in front has cut it."""
    if len(pieces) == 1:
        return pieces[0]
    left, top, width, height = box = union(piece.box for piece in pieces)
    silhouette = np.zeros((height, width), bool)
    for piece in pieces:
        x, y, across, down = piece.box
        inside = silhouette[y - top : y - top + down, x - left : x - left + across]
        inside |= resized(piece.silhouette, (across, down))
    parts = [
        max(filter(None, points), key=lambda point: point.score, default=None)
        for points in zip(*(piece.parts for piece in pieces), strict=True)
    ]
    return Detection(box, silhouette, pieces[0].score, parts)


def resized(mask: Mask, size: Sequence[int]) -> Mask:
    return cv2.resize(mask.view(np.uint8) * np.uint8(255), size) > 127


def appearance(frame: Pixels | None, figure: Detection) -> Floats:
    """A unit vector of the colours in a figure's upper and lower half.

    The product of two is their Bhattacharyya coefficient. With no frame, all are alike.
    """
    if frame is None:
        return np.ones(1, np.float32)
    size = _SAMPLES, _SAMPLES
    colours = cv2.resize(frame[as_index(figure.box)], size)
    inside = resized(figure.silhouette, size).view(np.uint8)
    halves = np.s_[: _SAMPLES // 2], np.s_[_SAMPLES // 2 :]
    counts = np.stack(
        [
            cv2.calcHist([colours[half]], [0, 1, 2], inside[half], [_LEVELS] * 3, [0, 256] * 3)
            for half in halves
        ]
    ).ravel()
    return np.sqrt(counts / max(counts.sum(), 1))
