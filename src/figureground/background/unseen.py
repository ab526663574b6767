"""What footage never shows, because something stays in front of it throughout."""

import cv2
import numpy as np

from figureground._core.threads import map_ahead
from figureground._core.types import Floats, Mask, Pixels
from figureground.background.median import weighted_median
from figureground.background.outlines import unfounded
from figureground.vision.people import PersonModel
from figureground.vision.shapes import drop_specks, grow, parts_touching

_NEARLY_ALWAYS = 0.95
_OFTEN = 0.2


def never_seen(plate: Pixels, images: Pixels, figures: Mask, ghosts: Mask, votes: Floats) -> Mask:
    """Where every view has a figure, and any person in the plate who was seen to move."""
    hidden, haunted = ((votes * one).sum(0) / votes.sum(0) for one in (figures, ghosts))
    chance = PersonModel().probability(plate)
    count, people = cv2.connectedComponents((chance > 0.5).view(np.uint8))
    area, sureness, stirring = (
        np.bincount(people.ravel(), one) for one in (None, chance.ravel(), haunted.ravel())
    )
    # A small likeness of a person, such as a fire extinguisher, must be seen to move much more.
    stayed = (
        (np.arange(count) > 0)
        & (sureness > 0.85 * area)
        & (stirring > np.where(area > chance.size / 50, 0.002, 0.1) * area)
    )
    swaying = (
        np.zeros_like(hidden, bool) if stayed.any() else _swaying(plate, images, figures, hidden)
    )
    return swaying | drop_specks(
        (hidden > _NEARLY_ALWAYS) & (haunted > 0.1) | stayed.take(people), chance.size / 1000
    )


def without_people(
    images: Pixels, figures: Mask, unseen: Mask, votes: Floats, threads: int
) -> tuple[Pixels, Mask, Mask]:
    """The plate, the figures and what is unseen, once the person model has seen every view."""
    chances = map_ahead(PersonModel().probability, images, threads)
    people = np.stack([grow(parts_touching(chance > 0.3, unseen), 3) for chance in chances])
    hidden = figures | people
    never = (votes * hidden).sum(0) > _NEARLY_ALWAYS * votes.sum(0)
    # A frame in which the model misses someone must not pass for a view of the scene.
    unseen = unseen | parts_touching(never, unseen)
    return weighted_median(images, np.where(hidden, votes / 1000, votes)), hidden, unseen


def _swaying(plate: Pixels, images: Pixels, figures: Mask, hidden: Floats) -> Mask:
    """The reach of a thing that only sways: what is found of it hangs on an edge of the plate."""
    often, attached, area = drop_specks(hidden > _OFTEN, hidden.size / 500), 0, 0
    hull = np.zeros(hidden.shape, np.uint8)
    if often.any():
        for image, figure in zip(images, figures, strict=True):
            slivers = grow(figure, -3)
            attached += int(np.count_nonzero(unfounded(slivers, image, plate, 2)))
            area += int(np.count_nonzero(slivers))
    if attached > 0.6 * area:
        cv2.fillConvexPoly(hull, cv2.convexHull(cv2.findNonZero(often.view(np.uint8))), 1)
    return hull.view(bool)
