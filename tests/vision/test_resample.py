import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from figureground.vision.camera import transform_points
from figureground.vision.resample import at_scale, rescaling, shrink


@given(st.integers(1, 60), st.integers(1, 60), st.sampled_from([1, 2, 3, 4, 8, 48]))
def test_shrink_is_the_mean_of_edge_padded_blocks(height, width, factor):
    image = np.random.default_rng(height).integers(0, 256, (height, width, 3), np.uint8)
    padded = np.pad(image, ((0, -height % factor), (0, -width % factor), (0, 0)), "edge")
    means = padded.reshape(len(padded) // factor, factor, -1, factor, 3).mean((1, 3))
    assert np.abs(shrink(image, factor) - means).max() <= 0.501


def test_a_small_pixel_lies_at_the_centre_of_its_block():
    assert transform_points(rescaling(4, 2), np.array([[0, 1]])).tolist() == [[1.5, 2.5]]


def test_a_shift_grows_with_the_image():
    assert np.allclose(at_scale(np.array([[1, 0, 2], [0, 1, -1], [0, 0, 1]]), 4)[:2, 2], [8, -4])
