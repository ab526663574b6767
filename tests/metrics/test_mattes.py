import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from figureground import UsageError
from figureground.metrics import matte_errors


def slope_slowly(alpha):
    y, x = np.mgrid[-4:5, -4:5]
    taps = x * np.exp(-(x**2 + y**2) / (2 * 1.4**2))
    taps /= np.sqrt(np.square(taps).sum())
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(alpha, 4, "edge"), (9, 9))
    return np.hypot((windows * taps).sum((2, 3)), (windows * taps.T).sum((2, 3)))


@given(st.integers(1, 20), st.integers(1, 20))
def test_sad_mse_and_gradient_match_their_definitions(height, width):
    alpha, truth = np.random.default_rng(height).random((2, height, width))
    gradient = np.square(slope_slowly(alpha) - slope_slowly(truth)).sum() / 1000
    wanted = np.abs(alpha - truth).sum() / 1000, np.square(alpha - truth).mean(), gradient
    assert matte_errors(alpha, truth)[:3] == pytest.approx(wanted, rel=1e-3, abs=1e-9)
    assert matte_errors(alpha, alpha) == pytest.approx((0, 0, 0, 0))


def test_eight_bit_mattes_are_scaled():
    alpha, truth = np.random.default_rng(0).integers(0, 256, (2, 9, 9), np.uint8)
    assert matte_errors(alpha, truth) == pytest.approx(matte_errors(alpha / 255, truth / 255))


def test_connectivity_counts_an_island_but_not_a_slight_error_in_the_body():
    truth = np.zeros((20, 20))
    truth[:10] = 0.82
    alpha = truth.copy()
    alpha[:10], alpha[15, :4] = 0.88, 0.5
    assert matte_errors(alpha, truth).connectivity == pytest.approx(4 * 0.5 / 1000)


@pytest.mark.parametrize("alpha", [np.zeros((3, 4)), np.full((3, 3), 255), np.full((3, 3), np.nan)])
def test_other_sizes_and_ranges_are_refused(alpha):
    with pytest.raises(UsageError):
        matte_errors(alpha, np.zeros((3, 3)))
