"""Stand-ins for networks, so that the rules around them can be tested on drawn figures."""

import cv2
import numpy as np

from figureground.vision import PersonModel
from figureground.vision.people.segmentation import CELL, Segmentation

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


class DrawnSigner(PersonModel):
    """Takes all of `footage.Signer` but its wall and poster for a person, and marks their parts."""

    def __init__(self):
        pass

    def _segment(self, image, pixels, box):
        is_person = np.abs(image - np.array([120, 150, 170])).max(2) > 20
        is_person[:55, :65] = False
        skin = is_person & (image[..., 0] > image[..., 2])
        _, _, stats, centres = cv2.connectedComponentsWithStats(skin.view(np.uint8))
        blobs = centres[1:][stats[1:, cv2.CC_STAT_AREA] > 200]
        x, y, width, height = box
        rows, columns = CELL * np.indices((height // CELL, width // CELL)) + (CELL - 1) / 2
        parts = np.zeros((*rows.shape, 3), np.float32)
        for across, down in blobs:
            kind = 0 if down < 100 else 1 if across > 160 else 2
            parts[..., kind] = np.exp(-(np.hypot(columns + x - across, rows + y - down) ** 2) / 100)
        # The hands have no arms.
        joined = cv2.morphologyEx(is_person.view(np.uint8), cv2.MORPH_CLOSE, np.ones((31, 61)))
        probability = joined[y : y + height, x : x + width].astype(np.float32)
        return Segmentation(box, probability, parts, np.zeros_like(parts))
