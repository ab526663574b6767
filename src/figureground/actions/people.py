"""Boxes around people, carried along by the flow between detections."""

import numpy as np

from figureground._core.types import Floats, Mask, Pixels
from figureground.vision import PersonModel, person_boxes

# Chosen by hand.
_DETECT_EVERY = 16  # frames
_MOST_MISSES = 2  # detections that may miss someone before their box is dropped
_DETECTOR_PIXELS = 192 * 160
_MARGIN = 0.12  # of a box's height, added on each side


def touching(boxes: Floats, others: Floats) -> Mask:
    """Which of `boxes` meet one of `others`; both are (N, 4) of left, top, right and bottom."""
    meet = (boxes[:, None, :2] <= others[:, 2:]) & (boxes[:, None, 2:] >= others[:, :2])
    return np.logical_or.reduce(meet[..., 0] & meet[..., 1], 1)


class BoxTracker:
    """Gives each frame's boxes, (N, 4) of left, top, right and bottom."""

    def __init__(self, model: PersonModel) -> None:
        self._model = model
        self._frames = 0
        self._boxes = np.empty((0, 5), np.float32)  # each with its count of misses

    def update(self, frame: Pixels, flow: Floats) -> Floats:
        """The boxes in `frame`; `flow` leads on to the next."""
        if self._frames % _DETECT_EVERY == 0:
            pixels = min(_DETECTOR_PIXELS, frame.size // 3)
            detections = person_boxes(self._model.probability(frame, pixels=pixels))
            rows = [(x, y, x + w, y + h, 0) for (x, y, w, h), _ in detections]
            found = np.array(rows, np.float32).reshape(-1, 5)
            old = self._boxes + np.array([0, 0, 0, 0, 1], np.float32)
            again = touching(old[:, :4], found[:, :4])
            self._boxes = np.vstack([found, old[~again & (old[:, 4] <= _MOST_MISSES)]])
        self._frames += 1
        margin = _MARGIN * (self._boxes[:, 3:4] - self._boxes[:, 1:2])
        current = self._boxes[:, :4] + margin * np.array([-1, -1, 1, 1], np.float32)
        for box in self._boxes:
            left, top, right, bottom = box[:4].clip(0).astype(int)
            third = (right - left) // 3
            if (middle := flow[top:bottom:4, left + third : right - third : 4]).size:
                box[:4] += np.tile(middle.mean((0, 1)), 2)
        return current
