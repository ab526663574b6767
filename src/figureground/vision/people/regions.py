"""Yes-or-no questions to the person network, answered so as to give few false positives."""

import cv2
import numpy as np

from figureground._core.types import Floats, Mask, Pixels
from figureground.vision.people.framing import box_around
from figureground.vision.people.model import PersonModel, segment, segment_multiscale
from figureground.vision.people.segmentation import Segmentation
from figureground.vision.shapes import drop_specks, parts_touching

# Chosen by hand.
LARGE = 0.5  # of the picture's mean side; the network outlines such a person well by itself
TINY = 0.01  # of the picture; a smaller "person" who never moves is likelier a hydrant

_SURE = 0.9  # a probability
_SURE_AREA = 1 / 2000  # of the picture
_IMAGE_PIXELS = 400 * 256  # what the network is shown of a whole image
_REGION_PIXELS = 176 * 176  # and of one region
_PERSON_SHARE = 0.25  # of a region, of which a bicycle or a screen may be the rest
_PERSON_AREA = 0.004  # of the picture: a person in a region of any size


def sure_people(segmentation: Segmentation, shape: tuple[int, ...]) -> Mask:
    """bool of `shape`: the people of whom the network has no doubt."""
    probability = segmentation.probability_map(shape)
    return parts_touching(
        probability > 0.5, drop_specks(probability > _SURE, _SURE_AREA * probability.size)
    )


def largest_person(model: PersonModel, image: Pixels, *, multiscale: bool = False) -> float:
    """The length of the largest sure person over the image's mean side, or 0 for nobody."""
    segmentation = (segment_multiscale if multiscale else segment)(model, image, _IMAGE_PIXELS)
    height, width = segmentation.probability.shape
    people = sure_people(segmentation._replace(box=(0, 0, width, height)), (height, width))
    stats = cv2.connectedComponentsWithStats(people.view(np.uint8))[2][1:]
    return float(stats[:, 2:4].max(initial=0) / np.sqrt(people.size))


def holds_person(model: PersonModel, image: Pixels, region: Mask) -> bool:
    """Whether someone is in `region`, a mask at any size. A crop shows even small people."""
    if not region.any():
        return False
    box = box_around(region, region.shape)
    ratio = round(image.shape[1] / region.shape[1])
    x, y, width, height = (ratio * side for side in box)
    crop = image[y : y + height, x : x + width]
    segmentation = segment(model, crop, _REGION_PIXELS)._replace(box=box)
    return shows_person(segmentation.probability_map(region.shape), region)


def shows_person(probability: Floats, region: Mask) -> bool:
    """Whether enough of `region` is a person by `probability`, a map at any size."""
    probability = cv2.resize(probability, region.shape[::-1])
    enough = min(_PERSON_SHARE * np.count_nonzero(region), _PERSON_AREA * region.size)
    return bool(np.count_nonzero(probability[region] > 0.5) > enough)
