"""Stand-ins for networks, so that the rules around them can be tested on drawn figures."""

import cv2
import numpy as np

from figureground.vision import PersonModel
from figureground.vision.people.segmentation import Segmentation

HEAD, SHIRT, LEGS = (70, 45, 30), (150, 30, 40), (20, 30, 80)


class ColourPeople(PersonModel):
    """Takes the colours of `footage.Scene`'s figure for a person, and counts its runs."""

    def __init__(self):
        self.runs = 0

    def _segment(self, image, pixels, box):
        self.runs += 1
        x, y, width, height = box
        crop = image[y : y + height, x : x + width, None].astype(int)
        is_figure = (np.abs(crop - np.array([HEAD, SHIRT, LEGS])).max(3) < 25).any(2)
        # The figure's soft rim has none of the colours.
        closed = cv2.dilate(
            is_figure.astype(np.float32), cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
        )
        return Segmentation(box, cv2.GaussianBlur(closed, (0, 0), 0.8), None, None)
