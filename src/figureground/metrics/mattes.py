"""The four matting errors of Rhemann et al. (CVPR 2009), over the whole frame."""

from typing import NamedTuple

import cv2
import numpy as np

from figureground._core.errors import UsageError
from figureground._core.types import Floats

_SIGMA, _RADIUS = 1.4, 4
_LEVELS = 10
_NEGLIGIBLE = 0.15


class MatteErrors(NamedTuple):
    """`mse` is a mean over pixels; the others are sums over pixels, divided by 1000."""

    sad: float
    mse: float
    gradient: float
    connectivity: float


def matte_errors(alpha: Floats, truth: Floats) -> MatteErrors:
    """Compare two mattes, each a float (H, W) array in 0..1."""
    if alpha.shape != truth.shape or alpha.ndim != 2 or alpha.size == 0:
        raise UsageError(f"mattes must be (H, W) of one size, not {alpha.shape} and {truth.shape}.")
    alpha, truth = alpha.astype(np.float32), truth.astype(np.float32)
    if not all(one.min() >= 0 and one.max() <= 1 for one in (alpha, truth)):
        raise UsageError("mattes must lie in 0..1; divide 8-bit values by 255.")
    cut_off = _cut_off_levels(np.minimum(alpha, truth))
    return MatteErrors(
        sad=cv2.norm(alpha, truth, cv2.NORM_L1) / 1000,
        mse=cv2.norm(alpha, truth, cv2.NORM_L2SQR) / alpha.size,
        gradient=cv2.norm(_slope(alpha), _slope(truth), cv2.NORM_L2SQR) / 1000,
        connectivity=cv2.norm(_adrift(alpha, cut_off), _adrift(truth, cut_off), cv2.NORM_L1) / 1000,
    )


def _slope(alpha: Floats) -> Floats:
    """Gradient magnitude by Gaussian derivatives of unit energy."""
    offsets = np.arange(-_RADIUS, _RADIUS + 1)
    bell = np.exp(-(offsets**2) / (2 * _SIGMA**2))
    bell, derivative = (taps / np.linalg.norm(taps) for taps in (bell, offsets * bell))
    across = cv2.sepFilter2D(alpha, -1, derivative, bell, borderType=cv2.BORDER_REPLICATE)
    down = cv2.sepFilter2D(alpha, -1, bell, derivative, borderType=cv2.BORDER_REPLICATE)
    return cv2.magnitude(across, down)


def _cut_off_levels(shared: Floats) -> Floats:
    """The highest threshold up to which each pixel stays in the largest region of both mattes."""
    steps, joined = np.zeros(shared.shape, np.uint8), np.ones(shared.shape, bool)
    for step in range(1, _LEVELS + 1):
        above = (shared >= np.float32(step / _LEVELS)).view(np.uint8)
        count, labels, stats, _ = cv2.connectedComponentsWithStats(above, connectivity=4)
        if count == 1:
            break
        joined &= labels == 1 + stats[1:, cv2.CC_STAT_AREA].argmax()
        steps += joined
    return np.divide(steps, _LEVELS, dtype=np.float32)


def _adrift(alpha: Floats, cut_off: Floats) -> Floats:
    excess = alpha - cut_off
    return excess * (excess >= _NEGLIGIBLE)
