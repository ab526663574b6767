import numpy as np
import pytest

from figureground.vision.people.segmentation import Segmentation


def two_who_touch():
    probability = np.zeros((64, 96), np.float32)
    probability[8:, 16:80] = 0.9
    embeddings = np.random.default_rng(0).normal(0, 0.05, (8, 12, 8)).astype(np.float32)
    embeddings[:, 7:, 0] += 3
    parts = np.zeros((8, 12, 3), np.float32)
    parts[1, 4, 0] = parts[2, 8, 0] = parts[5, 9, 1] = 0.8
    return Segmentation((100, 20, 192, 128), probability, parts, embeddings)


def test_people_who_touch_are_separated_and_get_their_own_parts():
    large, small = two_who_touch().people((200, 400))
    assert (large.box, small.box) == ((132, 36, 80, 112), (212, 36, 48, 112))
    assert large.head == pytest.approx((171.5, 43.5, 0.8)) and large.left_palm is None
    assert small.left_palm == pytest.approx((251.5, 107.5, 0.8)) and small.right_palm is None
    assert not (large.mask & small.mask).any() and large.score == pytest.approx(0.9, abs=0.02)


def test_a_plain_segmenter_gives_one_person_for_those_who_touch():
    (both,) = two_who_touch()._replace(parts=None, embeddings=None).people((200, 400))
    assert both.box == (132, 36, 128, 112) and both.head is None
