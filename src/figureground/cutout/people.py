"""Whether a box was drawn around a person, and where in it they are."""

from collections.abc import Sequence

import cv2
import numpy as np

from figureground._core.checks import as_frame
from figureground._core.types import Floats, Pixels
from figureground.cutout.markup import Markup
from figureground.vision.people.framing import with_context
from figureground.vision.people.model import PersonModel, default_people, segment
from figureground.vision.people.regions import sure_people
from figureground.vision.shapes import grow

# All chosen by hand.
_NETWORK_PIXELS = 400 * 320  # what the network is shown
_LEAST_INSIDE = 0.92  # of a person's area near the box; with less, it is around a part of them
_LEAST_FILL = 0.5  # of the box's area, which the people's own box must fill
_EDGE_WIDTH = 3  # pixels of the network's, in which its probability fades out


def person_in_box(
    image: Pixels, box: Sequence[float], model: PersonModel | None = None
) -> Floats | None:
    """Find the people whom a box was drawn around, as the `person` of `GrabCut`.

    Parameters
    ----------
    image
        RGB uint8 (H, W, 3).
    box
        (x, y, w, h).
    model
        By default the shipped person network.

    Returns
    -------
    float32 (H, W) or None
        The probability of those people. None if the box is around something else, even a thing
        that someone holds or rides.

    Examples
    --------
    >>> print(person_in_box(read_image("photo.png"), (0, 0, 100, 100)))
    None
    """
    image = as_frame(image, "image")
    model = model or default_people()
    x, y, width, height = boxed = Markup(image.shape[:2], box, None).box
    seen = segment(model, image, _NETWORK_PIXELS, with_context(boxed, image.shape))
    rows, columns = seen.probability.shape
    scale = np.divide((columns, rows), seen.box[2:])
    corners = np.subtract([(x, y), (x + width, y + height)], seen.box[:2]) * scale
    left, top, right, bottom = corners.round().astype(int).ravel()
    inside = np.zeros((rows, columns), bool)
    inside[top:bottom, left:right] = True
    numbers = seen.labels() * sure_people(seen._replace(box=(0, 0, columns, rows)), inside.shape)
    areas = np.bincount(numbers.ravel())
    is_chosen = np.bincount(numbers[inside], minlength=len(areas)) > _LEAST_INSIDE * areas
    is_chosen[0] = False
    chosen = is_chosen[numbers] & inside
    if np.prod(cv2.boundingRect(chosen.view(np.uint8))[2:]) <= _LEAST_FILL * np.count_nonzero(
        inside
    ):
        return None
    others = (numbers > 0) & ~is_chosen[numbers]
    return seen.uncrop(seen.probability * (grow(chosen, _EDGE_WIDTH) & ~others), image.shape)
