import cv2
import numpy as np
import pytest

from figureground.vision.people.layers import Layers

SHAPE = 120, 240


def texture(seed):
    blotches = np.random.default_rng(seed).integers(0, 256, (20, 40, 3), np.uint8)
    return cv2.resize(blotches, SHAPE[::-1], interpolation=cv2.INTER_CUBIC)


def meeting(places, seeds=(1, 2)):
    """A frame with an oval at each x, the later in front, and what is seen of each id."""
    frame = texture(0)
    ids = np.zeros(SHAPE, np.uint16)
    for (id, x), seed in zip(places.items(), seeds, strict=True):
        oval = cv2.ellipse(np.zeros(SHAPE, np.uint8), ((x, 60), (60, 100), 0), 1, -1) > 0
        frame[oval] = np.roll(texture(seed), x, 1)[oval]
        ids[oval] = id
    return frame, ids


@pytest.mark.parametrize("order", [(1, 2), (2, 1)])
def test_people_who_cross_keep_their_pixels_while_the_network_takes_them_for_one(order):
    layers = Layers()
    for number in range(36):
        frame, truth = meeting(dict(zip(order, (50 + 4 * number, 190 - 4 * number), strict=True)))
        are_apart = abs(140 - 8 * number) > 60
        seen = {id: truth == id for id in order} if are_apart else {1: truth > 0}
        ids = layers.update(frame, None if number % 6 else seen)
        assert (ids != truth)[truth > 0].mean() < 0.03


def test_the_network_is_believed_again_when_the_layers_no_longer_fit():
    layers = Layers()
    for number in range(14):
        frame, truth = meeting({1: 50 + 4 * number, 2: 190 - 4 * number})
        layers.update(frame, None if number else {1: truth == 1, 2: truth == 2})
    frame, truth = meeting({2: 134, 1: 106}, seeds=(3, 4))
    np.testing.assert_array_equal(layers.update(frame, {1: truth == 1, 2: truth == 2}), truth)
