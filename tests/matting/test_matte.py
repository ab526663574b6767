import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from figureground import UsageError
from figureground.matting import Matte


@given(st.integers(1, 9), st.integers(1, 100))
def test_over_is_the_matting_equation(height, width):
    rng = np.random.default_rng(width)
    rgba = rng.integers(0, 256, (height, width, 4), np.uint8)
    rgba[:, : width // 2, 3] = 0
    matte, behind = Matte(rgba), rng.integers(0, 256, (height, width, 3), np.uint8)
    alpha = matte.alpha[..., None]
    wanted = alpha * matte.foreground + (1 - alpha) * behind
    assert np.abs(matte.over(behind) - wanted).max() < 0.501


def test_a_background_of_another_size_is_refused():
    with pytest.raises(UsageError, match=r"\(4, 5\)"):
        Matte(np.zeros((4, 5, 4), np.uint8)).over(np.zeros((5, 4, 3), np.uint8))


@pytest.mark.parametrize("colour", [(0, 51, 255), [0, 0.2, 1], np.full((4, 5, 3), (0, 51, 255))])
def test_a_background_may_be_a_colour_or_of_any_plain_type(colour):
    assert (Matte(np.zeros((4, 5, 4), np.uint8)).over(colour) == (0, 51, 255)).all()


@pytest.mark.parametrize("wrong", ["green", None, (0, 300, 0), (0, -1, 0), (0, 2.0, 0), (1, 2)])
def test_any_other_background_is_refused(wrong):
    with pytest.raises(UsageError, match="`background`"):
        Matte(np.zeros((4, 5, 4), np.uint8)).over(wrong)


def test_a_matte_needs_alpha():
    with pytest.raises(UsageError, match="`rgba`"):
        Matte(np.zeros((4, 5, 3), np.uint8))
