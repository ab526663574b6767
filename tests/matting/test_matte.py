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
