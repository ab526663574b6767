"""The four matting errors of Rhemann et al. (CVPR 2009), over the whole frame."""

from typing import NamedTuple

import cv2
import numpy as np

from figureground._core.checks import white_level
from figureground._core.errors import UsageError
from figureground._core.types import Floats, Pixels

_SIGMA = 1.4  # pixels; the paper's Gaussian for gradients
_RADIUS = 4  # pixels; about three sigmas
_LEVELS = 10  # thresholds of alpha at which connectivity is tested
_THETA = 0.15  # the paper's: a smaller excess of alpha counts as fully connected


class MatteErrors(NamedTuple):
    """The errors of a matte over the whole frame; lower is better.

    Attributes
    ----------
    sad, gradient, connectivity
        Sums over pixels, divided by 1000: of absolute differences, of squared differences of the
        gradient's magnitude, and of differences in connectivity.
    mse
        The mean squared difference.
    """

    sad: float
    mse: float
    gradient: float
    connectivity: float


def matte_errors(alpha: Floats | Pixels, truth: Floats | Pixels) -> MatteErrors:
    """Compare a matte with the true one.

    Parameters
    ----------
    alpha, truth
        (H, W), of floats in 0..1 or of uint8.

    Returns
    -------
    MatteErrors

    References
    ----------
    C. Rhemann et al., "A Perceptually Motivated Online Benchmark for Image Matting", CVPR 2009.

    Examples
    --------
    >>> matte_errors(np.full((10, 10), 0.5), np.ones((10, 10))).mse
    0.25
    """
    alpha = _as_alpha(alpha, "alpha")
    truth = _as_alpha(truth, "truth")
    if alpha.shape != truth.shape:
        raise UsageError(f"`alpha` is {alpha.shape} but `truth` is {truth.shape}; they must match.")
    cut_off = _cut_off_levels(np.minimum(alpha, truth))
    gradients = map(_gradient_magnitude, (alpha, truth))
    disconnections = (_disconnection(matte, cut_off) for matte in (alpha, truth))
    return MatteErrors(
        sad=cv2.norm(alpha, truth, cv2.NORM_L1) / 1000,
        mse=cv2.norm(alpha, truth, cv2.NORM_L2SQR) / alpha.size,
        gradient=cv2.norm(*gradients, cv2.NORM_L2SQR) / 1000,
        connectivity=cv2.norm(*disconnections, cv2.NORM_L1) / 1000,
    )


def _as_alpha(matte: Floats | Pixels, name: str) -> Floats:
    array = np.asarray(matte)
    if array.ndim != 2 or not array.size or array.dtype.kind not in "biuf":
        raise UsageError(f"`{name}` must be an (H, W) matte, not {array.dtype} {array.shape}.")
    alpha = np.divide(array, white_level(array) if array.dtype == np.uint8 else 1, dtype=np.float32)
    if not 0 <= alpha.min() <= alpha.max() <= 1:
        raise UsageError(f"`{name}` must be uint8 or lie in 0..1; divide it by its white level.")
    return alpha


def _gradient_magnitude(alpha: Floats) -> Floats:
    """Gradient magnitude by Gaussian derivatives of unit energy."""
    offsets = np.arange(-_RADIUS, _RADIUS + 1)
    gaussian = np.exp(-(offsets**2) / (2 * _SIGMA**2))
    gaussian, derivative = (taps / np.linalg.norm(taps) for taps in (gaussian, offsets * gaussian))
    across = cv2.sepFilter2D(alpha, -1, derivative, gaussian, borderType=cv2.BORDER_REPLICATE)
    down = cv2.sepFilter2D(alpha, -1, gaussian, derivative, borderType=cv2.BORDER_REPLICATE)
    return cv2.magnitude(across, down)


def _cut_off_levels(shared: Floats) -> Floats:
    """The highest threshold up to which each pixel stays in the largest region of both mattes."""
    steps = np.zeros(shared.shape, np.uint8)
    connected = np.ones(shared.shape, bool)
    for step in range(1, _LEVELS + 1):
        above = (shared >= np.float32(step / _LEVELS)).view(np.uint8)
        count, labels, stats, _ = cv2.connectedComponentsWithStats(above, connectivity=4)
        if count == 1:
            break
        connected &= labels == 1 + stats[1:, cv2.CC_STAT_AREA].argmax()
        steps += connected
    return np.divide(steps, _LEVELS, dtype=np.float32)


def _disconnection(alpha: Floats, cut_off: Floats) -> Floats:
    excess = alpha - cut_off
    return excess * (excess >= _THETA)
