"""Where a plate is wrong. People are matted there as if there were none."""

import cv2
import numpy as np

from figureground._core.types import Floats, Mask, Pixels
from figureground.matting.plate import FittedPlate
from figureground.matting.window import BLOCK, changed_blocks
from figureground.vision.camera import warp
from figureground.vision.people.regions import LARGE, TINY
from figureground.vision.shapes import grow

# Chosen by hand.
_SCENERY_AFTER = 12  # frames after which a hidden region is scenery that the plate has wrong
_MARGIN = 4  # pixels
_MOST_EXCESS = 0.15  # the share of the background that may differ, beyond what usually does
_MISFIT_RATE = 0.005  # the rate at which that usual share rises
_LEAST_CHANGED = 0.2  # the share of a real person that differs from a plate without them
_NEAR, _FAR = 5, 12  # pixels from a person, between which a plate should match the frame
_FAINT_PERSON = 0.2  # the probability from which a region is checked against the plate


class PlateValidator:
    """Learns, over one shot, what the plate has wrong: a screen, a moved chair, or everything."""

    def __init__(self) -> None:
        self._frames_hidden: Pixels | None = None  # for each pixel of the plate
        self._usual_misfit = 1.0

    def validate(
        self, plate: FittedPlate, small: Pixels, subject: Mask | None, has_people: bool
    ) -> FittedPlate:
        """The plate less its faults. It is given up altogether only if people can stand in."""
        if self._frames_hidden is not None and self._frames_hidden.max() >= _SCENERY_AFTER:
            frames_hidden = warp(self._frames_hidden, plate.homography, plate.covered.shape[::-1])
            plate = plate._replace(covered=plate.covered & (frames_hidden < _SCENERY_AFTER))
        if subject is None:
            return plate
        background = (plate.covered & ~subject)[::BLOCK, ::BLOCK]
        misfit = np.count_nonzero(changed_blocks(small, plate) & background) / (
            background.sum() + 1
        )
        excess = misfit - self._usual_misfit
        self._usual_misfit = min(misfit, self._usual_misfit + _MISFIT_RATE * excess)
        # So a dissolve is caught before the next place is plain enough to be taken for subject.
        return FittedPlate.absent(small) if has_people and excess > _MOST_EXCESS else plate

    def note_hidden(self, hidden: Mask, small: Pixels, plate: FittedPlate) -> None:
        """Take what the last matte left out, though it differs from the plate."""
        hidden = hidden & plate.covered
        if not plate.covered.any() or (self._frames_hidden is None and not hidden.any()):
            return
        frames_hidden = (
            np.zeros(plate.size[::-1], np.uint8)
            if self._frames_hidden is None
            else self._frames_hidden
        )
        hidden_there, differs_there = (
            cv2.warpPerspective(
                grow(mask, _MARGIN).view(np.uint8),
                plate.homography,
                plate.size,
                flags=cv2.INTER_NEAREST,
            )
            for mask in (hidden, plate.differs(small))
        )
        lasting = hidden_there | differs_there & (frames_hidden >= _SCENERY_AFTER)
        frames_hidden = np.where(
            lasting,
            np.minimum(frames_hidden + 1, 3 * _SCENERY_AFTER),
            cv2.subtract(frames_hidden, 1),
        )
        self._frames_hidden = frames_hidden if frames_hidden.any() else None


def reconcile(plate: FittedPlate, small: Pixels, person: Floats) -> tuple[FittedPlate, Floats]:
    """An estimated plate and the person network's answer, each less what the other disproves.

    The network is believed about large people, and the plate about tiny false positives.
    """
    differs = plate.differs(small)
    _, labels, stats, _ = cv2.connectedComponentsWithStats((person > _FAINT_PERSON).view(np.uint8))
    areas = stats[:, cv2.CC_STAT_AREA]
    unlike_plate = np.bincount(labels[differs | ~plate.covered], minlength=len(stats))
    is_false_positive = (areas < TINY * person.size) & (unlike_plate < _LEAST_CHANGED * areas)
    is_large = stats[:, 2:4].max(1) >= LARGE * np.sqrt(person.size)
    is_false_positive[0] = is_large[0] = False
    if is_large.any():
        people = is_large.take(labels) & (person > 0.5)
        beside = grow(people, _FAR) & ~grow(people, _NEAR)
        wrong = grow(people & ~differs | beside & differs, -2)
        plate = plate._replace(covered=plate.covered & ~grow(wrong, _FAR))
    return plate, person * ~is_false_positive.take(labels)
