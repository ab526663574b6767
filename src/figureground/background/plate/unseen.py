"""What footage never shows, because something stays in front of it throughout."""

import cv2
import numpy as np

from figureground._core.threads import map_ahead
from figureground._core.types import Floats, Mask, Pixels
from figureground.background.model.outlines import unfounded
from figureground.vision.median import weighted_median
from figureground.vision.people.framing import box_around
from figureground.vision.people.model import POSSIBLE, PersonModel
from figureground.vision.people.regions import LIKENESS, sure_people
from figureground.vision.shapes import drop_specks, grow, parts_touching

_NEARLY_ALWAYS = 0.95
_OFTEN = 0.2
_PLATE_PIXELS, _VIEW_PIXELS = 400 * 256, 208 * 208  # what the person network is shown


def people_in(plate: Pixels, stirring: Mask, model: PersonModel) -> Mask:
    """Whoever stayed still for so long that they became part of the plate.

    `stirring` is where the views often differ from it.
    """
    people = sure_people(model.look(plate, _PLATE_PIXELS), plate.shape)
    return drop_specks(people, LIKENESS * people.size) | parts_touching(people, stirring)


def without_people(
    images: Pixels, figures: Mask, stayed: Mask, votes: Floats, model: PersonModel, threads: int
) -> tuple[Pixels, Mask, Mask]:
    """The plate, the figures and what is unseen, once each view is searched for who `stayed`."""
    box = box_around(stayed, stayed.shape)

    def find(image: Pixels) -> Mask:
        segmentation = model.look(image, _VIEW_PIXELS, box)
        return grow(segmentation.spread(segmentation.probability, image.shape) > POSSIBLE, 3)

    hidden = figures | np.stack(list(map_ahead(find, images, threads)))
    never = (votes * hidden).sum(0) > _NEARLY_ALWAYS * votes.sum(0)
    plate = weighted_median(images, np.where(hidden, votes / 1000, votes))
    # A frame in which the network misses someone must not pass for a view of the scene.
    left = people_in(plate, stayed, model)
    return plate, hidden, left | parts_touching(never, stayed)


def never_seen(plate: Pixels, images: Pixels, figures: Mask, ghosts: Mask, votes: Floats) -> Mask:
    """Where every view has a figure, of any kind."""
    hidden, ghostly = ((votes * one).sum(0) / votes.sum(0) for one in (figures, ghosts))
    always = drop_specks((hidden > _NEARLY_ALWAYS) & (ghostly > 0.1), hidden.size / 1000)
    return always | _swaying(plate, images, figures, hidden)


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
