"""Where a plate is not to be believed. People are matted there as if there were none."""

import cv2
import numpy as np

from figureground._core.types import Floats, Mask, Pixels
from figureground.matting.plate import FittedPlate
from figureground.matting.window import BLOCK, odd_blocks
from figureground.vision.camera import warp
from figureground.vision.people.regions import LARGE, LIKENESS
from figureground.vision.shapes import grow

_SETTLED = 12  # frames after which a hidden region is scenery that the plate has wrong
_MARGIN = 4  # pixels
_GONE_WRONG = 0.15  # the share of the background that may differ, beyond what usually does
_GETTING_USED = 0.005  # the rate at which that usual share rises
_STIRRING = 0.2  # the share of a real person that differs from a plate without them
_NEAR, _FAR = 5, 12  # pixels from a person, between which a plate should match the frame


class PlateDoubts:
    """Learns, over one shot, what the plate has wrong: a screen, a moved chair, or everything."""

    def __init__(self) -> None:
        self._stay: Pixels | None = None  # on the plate: for how long each pixel has been hidden
        self._usual_misfit = 1.0

    def believed(
        self, plate: FittedPlate, small: Pixels, subject: Mask | None, has_people: bool
    ) -> FittedPlate:
        """The plate less its faults. It is given up altogether only if people can stand in."""
        if self._stay is not None and self._stay.max() >= _SETTLED:
            stay = warp(self._stay, plate.homography, plate.covered.shape[::-1])
            plate = plate._replace(covered=plate.covered & (stay < _SETTLED))
        if subject is None:
            return plate
        background = (plate.covered & ~subject)[::BLOCK, ::BLOCK]
        misfit = np.count_nonzero(odd_blocks(small, plate) & background) / (background.sum() + 1)
        excess = misfit - self._usual_misfit
        self._usual_misfit = min(misfit, self._usual_misfit + _GETTING_USED * excess)
        # So a dissolve is caught before the next place is plain enough to be taken for subject.
        return FittedPlate.absent(small) if has_people and excess > _GONE_WRONG else plate

    def note_hidden(self, hidden: Mask, small: Pixels, plate: FittedPlate) -> None:
        """Take what the last matte left out, though it differs from the plate."""
        hidden = hidden & plate.covered
        if not plate.covered.any() or (self._stay is None and not hidden.any()):
            return
        stay = np.zeros(plate.size[::-1], np.uint8) if self._stay is None else self._stay
        hidden_there, differs_there = (
            cv2.warpPerspective(
                grow(mask, _MARGIN).view(np.uint8),
                plate.homography,
                plate.size,
                flags=cv2.INTER_NEAREST,
            )
            for mask in (hidden, plate.differs(small))
        )
        lasting = hidden_there | differs_there & (stay >= _SETTLED)
        stay = np.where(lasting, np.minimum(stay + 1, 3 * _SETTLED), cv2.subtract(stay, 1))
        self._stay = stay if stay.any() else None


def reconcile(plate: FittedPlate, small: Pixels, person: Floats) -> tuple[FittedPlate, Floats]:
    """An estimated plate and the person network's answer, each less what the other disproves.

    The network is believed about large people, and the plate about tiny likenesses of them.
    """
    differs = plate.differs(small)
    _, numbers, stats, _ = cv2.connectedComponentsWithStats((person > 0.2).view(np.uint8))
    areas = stats[:, cv2.CC_STAT_AREA]
    unlike_plate = np.bincount(numbers[differs | ~plate.covered], minlength=len(stats))
    is_likeness = (areas < LIKENESS * person.size) & (unlike_plate < _STIRRING * areas)
    is_large = stats[:, 2:4].max(1) >= LARGE * np.sqrt(person.size)
    is_likeness[0] = is_large[0] = False
    if is_large.any():
        people = is_large.take(numbers) & (person > 0.5)
        beside = grow(people, _FAR) & ~grow(people, _NEAR)
        wrong = grow(people & ~differs | beside & differs, -2)
        plate = plate._replace(covered=plate.covered & ~grow(wrong, _FAR))
    return plate, person * ~is_likeness.take(numbers)
