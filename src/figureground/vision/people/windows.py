"""The separate people in a frame, from runs of the network on the windows that matter."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from figureground._core.types import Box, Pixels
from figureground.vision.boxes import area, as_index, shared_area, union
from figureground.vision.detections import Detection
from figureground.vision.people.framing import whole, with_context
from figureground.vision.people.model import PersonModel, segment
from figureground.vision.people.segmentation import labelled_boxes

# Chosen by hand.
_PERSON_LENGTH = 176  # pixels of the network's input that the smallest person in a window gets
_MOST_ZOOM = 2  # a frame holds no finer detail
_FEWEST_PIXELS = 128 * 128  # of a window; the network needs some context
_MOST_PIXELS = 400 * 256
_MOST_WINDOWS_PIXELS = 2 * _MOST_PIXELS  # for all windows of a frame


class Window(NamedTuple):
    """A box of the frame, and the length of the smallest thing to be seen in it."""

    box: Box
    length: float

    @property
    def pixels(self) -> float:
        """How many the network is given for it."""
        zoom = min(_PERSON_LENGTH / self.length, _MOST_ZOOM)
        return float(np.clip(zoom**2 * area(self.box), _FEWEST_PIXELS, _MOST_PIXELS))


def whole_frame(shape: tuple[int, ...]) -> Window:
    return Window(whole(shape), 1)


def windows_around(boxes: Sequence[Box], shape: tuple[int, ...]) -> list[Window]:
    """Windows that do not overlap, so that nobody is found twice."""
    windows: list[Window] = []
    for box in boxes:
        window = Window(with_context(box, shape), max(box[2:]))
        if min(window.box[2:]) <= 0:
            continue
        while touching := [one for one in windows if shared_area(one.box, window.box)]:
            windows = [one for one in windows if one not in touching]
            window = _joined([window, *touching])
        windows.append(window)
    is_costly = sum(window.pixels for window in windows) > _MOST_WINDOWS_PIXELS
    return [_joined(windows)] if is_costly else windows


def _joined(windows: list[Window]) -> Window:
    return Window(union(one.box for one in windows), min(one.length for one in windows))


def detect(model: PersonModel, frame: Pixels, window: Window) -> list[Detection]:
    """The people in a window of the frame."""
    found = segment(model, frame, window.pixels, window.box)
    labels = found.labels()
    scale = np.tile(np.divide(window.box[2:], labels.shape[::-1]), 2)
    detections = []
    for label, (box, score) in labelled_boxes(labels, found.probability).items():
        person = labels == label
        x, y, width, height = box
        left, top, right, bottom = (
            np.rint(scale * (x, y, x + width, y + height)).astype(int).tolist()
        )
        if right > left and bottom > top:
            placed = window.box[0] + left, window.box[1] + top, right - left, bottom - top
            silhouette = person[as_index(box)]
            detections.append(Detection(placed, silhouette, score, found.find_parts(person)))
    return detections
