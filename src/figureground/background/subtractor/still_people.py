"""People who never leave their place, so that no plate shows what is behind them."""

import cv2
import numpy as np

from figureground._core.types import Mask, Pixels
from figureground.vision.people.following import PersonFollower
from figureground.vision.people.model import PersonModel
from figureground.vision.resample import shrink
from figureground.vision.shapes import grow, parts_touching

# Chosen by hand.
_MARGIN = 4  # pixels
_FOLLOWED_PIXELS = 100_000  # a larger frame is halved for the person network


class StillPeople:
    """Finds people where the background model shows them too, and so sees no difference.

    Attributes
    ----------
    place
        bool, at the model's size: where the model still holds someone.
    """

    def __init__(self, unseen: Mask, shape: tuple[int, ...], model: PersonModel) -> None:
        place = cv2.resize(unseen.view(np.uint8), shape[1::-1], interpolation=cv2.INTER_NEAREST)
        self.place = grow(place > 0, _MARGIN)
        self._follower = PersonFollower(model)

    def mark(self, frame: Pixels, probabilities: Pixels) -> None:
        """Put the people who are in `place` into the figures of `detect_change`'s result."""
        small = shrink(frame, 1 if self.place.size < _FOLLOWED_PIXELS else 2)
        person = cv2.resize(self._follower.update(frame, small), self.place.shape[::-1])
        present = parts_touching(person > 0.5, self.place)
        probabilities[0][present] = 255
        probabilities[1][present] = 0
