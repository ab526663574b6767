"""What footage never shows, because something stays in front of it throughout."""

import cv2
import numpy as np

from figureground._core.threads import map_ahead
from figureground._core.types import Floats, Mask, Pixels
from figureground.background.model.outlines import without_edges
from figureground.vision.median import weighted_median
from figureground.vision.people.framing import box_around
from figureground.vision.people.model import POSSIBLE, PersonModel, segment
from figureground.vision.people.regions import TINY, sure_people
from figureground.vision.shapes import drop_specks, grow, parts_touching

# Chosen by hand.
_NEARLY_ALWAYS, _OFTEN = 0.95, 0.2  # shares of the views that have a figure
_GHOST_SHARE = 0.1  # of the views, that must also find a ghost where the scene is never seen
_SMALLEST_UNSEEN = 1 / 1000  # of the frame
_SMALLEST_SWAY = 1 / 500  # of the frame
_SWAY_SHARPNESS = 2  # times the plate's contrast; a fainter outline hangs on an edge of the plate
_ATTACHED_SHARE = 0.6  # of the figures' area, that hangs so if they only sway
_PLATE_PIXELS = 400 * 256  # what the person network is shown of the plate
_VIEW_PIXELS = 208 * 208  # and of each view


def people_in(plate: Pixels, moving: Mask, model: PersonModel) -> Mask:
    """Whoever stayed still for so long that they became part of the plate.

    `moving` is where the views often differ from it.
    """
    people = sure_people(segment(model, plate, _PLATE_PIXELS), plate.shape)
    return drop_specks(people, TINY * people.size) | parts_touching(people, moving)


def without_people(
    images: Pixels, figures: Mask, stayed: Mask, weights: Floats, model: PersonModel, threads: int
) -> tuple[Pixels, Mask, Mask]:
    """The plate, the figures and what is unseen, once each view is searched for who `stayed`."""
    box = box_around(stayed, stayed.shape)

    def find(image: Pixels) -> Mask:
        segmentation = segment(model, image, _VIEW_PIXELS, box)
        return grow(segmentation.probability_map(image.shape) > POSSIBLE, 3)

    hidden = figures | np.stack(list(map_ahead(find, images, threads)))
    never = (weights * hidden).sum(0) > _NEARLY_ALWAYS * weights.sum(0)
    plate = weighted_median(images, np.where(hidden, weights / 1000, weights))
    # A frame in which the network misses someone must not pass for a view of the scene.
    left = people_in(plate, stayed, model)
    return plate, hidden, left | parts_touching(never, stayed)


def never_seen(plate: Pixels, images: Pixels, figures: Mask, ghosts: Mask, weights: Floats) -> Mask:
    """Where every view has a figure, of any kind."""
    hidden, ghostly = ((weights * one).sum(0) / weights.sum(0) for one in (figures, ghosts))
    always = (hidden > _NEARLY_ALWAYS) & (ghostly > _GHOST_SHARE)
    always = drop_specks(always, _SMALLEST_UNSEEN * hidden.size)
    return always | _swaying(plate, images, figures, hidden)


def _swaying(plate: Pixels, images: Pixels, figures: Mask, hidden: Floats) -> Mask:
    """The reach of a thing that only sways: what is found of it hangs on an edge of the plate."""
    often = drop_specks(hidden > _OFTEN, _SMALLEST_SWAY * hidden.size)
    attached = area = 0
    hull = np.zeros(hidden.shape, np.uint8)
    if often.any():
        for image, figure in zip(images, figures, strict=True):
            slivers = grow(figure, -3)
            attached += int(np.count_nonzero(without_edges(slivers, image, plate, _SWAY_SHARPNESS)))
            area += int(np.count_nonzero(slivers))
    if attached > _ATTACHED_SHARE * area:
        cv2.fillConvexPoly(hull, cv2.convexHull(cv2.findNonZero(often.view(np.uint8))), 1)
    return hull.view(bool)
