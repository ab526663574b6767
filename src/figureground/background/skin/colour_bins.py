"""Bins of colour in which light moves skin along one axis only, and histograms over them."""

import cv2
import numpy as np
from numpy.typing import NDArray

from figureground._core.jit import kernel
from figureground._core.types import Floats, Pixels

BINS = (16, 48, 48)  # lightness, log(red / green), log(green / blue)
# Chosen by hand; the shipped model depends on them.
_LOGS = (30 * np.log(np.arange(256) + 8)).astype(np.float32)  # 30 bins to each unit of a logarithm
_GRAY_REDNESS, _GRAY_YELLOWNESS = np.float32(12.001), np.float32(15.001)  # the bins of gray


def colour_bins(image: Pixels) -> NDArray[np.uint16]:
    """The flat index into `BINS` of each RGB colour."""
    bins = np.empty(image.shape[:-1], np.uint16)
    _bin(np.require(image, requirements=["C", "W"]).ravel(), _LOGS, bins.ravel())
    return bins


def histogram(bins: NDArray[np.uint16], weights: Floats | None = None) -> Floats:
    """The smoothed share of the weight in each bin, flat."""
    flat = None if weights is None else weights.ravel()
    counts = np.bincount(bins.ravel(), flat, np.prod(BINS)).astype(np.float32).reshape(BINS)
    edge = cv2.BORDER_REPLICATE
    planes = np.stack([cv2.GaussianBlur(plane, (0, 0), 0.9, borderType=edge) for plane in counts])
    smooth = cv2.GaussianBlur(planes.reshape(BINS[0], -1), (1, 7), 1.1, borderType=edge)
    return smooth.ravel() / np.float32(smooth.sum() + 1e-9)


@kernel
def _bin(pixels: Pixels, logs: Floats, bins: NDArray[np.uint16]) -> None:
    for i in range(len(bins)):
        red, green, blue = pixels[3 * i], pixels[3 * i + 1], pixels[3 * i + 2]
        redness = min(max(int(logs[red] - logs[green] + _GRAY_REDNESS), 0), BINS[1] - 1)
        yellowness = min(max(int(logs[green] - logs[blue] + _GRAY_YELLOWNESS), 0), BINS[2] - 1)
        bins[i] = ((int(red) + int(green)) // 32 * BINS[1] + redness) * BINS[2] + yellowness
