import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from figureground.vision.median import weighted_median


@given(st.integers(0, 1000), st.integers(1, 9), st.integers(1, 70))
def test_the_weighted_median(seed, count, width):
    rng = np.random.default_rng(seed)
    images = rng.integers(0, 256, (count, 2, width, 3), np.uint8)
    weights = rng.random((count, 2, width), np.float32)
    below = np.take_along_axis(np.stack([weights] * 3, -1), images.argsort(0), 0).cumsum(0)
    wanted = np.take_along_axis(np.sort(images, 0), (below < below[-1] / 2).sum(0)[None], 0)[0]
    np.testing.assert_array_equal(weighted_median(images, weights), wanted)


def test_a_weight_for_each_image_counts_it_so_many_times():
    images = np.random.default_rng(0).integers(0, 256, (4, 5, 6, 3), np.uint8)
    counts = [2, 1, 3, 1]
    wanted = np.median(images.repeat(counts, 0), 0)
    np.testing.assert_array_equal(weighted_median(images, counts), wanted)
