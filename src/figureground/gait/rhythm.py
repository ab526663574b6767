"""The period of a gait, from any side."""

import cv2
import numpy as np
from numpy.typing import NDArray

from figureground._core.types import Floats
from figureground.gait.silhouettes import HEIGHT, WIDTH

KNEE = round(0.715 * HEIGHT)  # the row; a knee is at about 28.5% of a person's height
# Chosen by hand.
SHORTEST_STEP = 3  # frames
_THIGH = round(0.56 * HEIGHT)  # the row from which the legs are compared
_LONGEST_CYCLE = 400  # frames: two seconds of slow motion
_LONGEST_LAG = 0.65  # of the track; a longer lag leaves too few pairs of frames
_LEAST_TREND_WINDOW = 31  # frames
_LEAST_MOTION = 0.5  # squared change of the legs' pixels in a frame, below which they stand still
_PEAK_SHARE = 0.55  # of the highest peak; the first that reaches it is the period
_SIDE_SPREAD = 0.07 * HEIGHT  # pixels; a mean spread that legs have only when seen from the side
_LEAST_SWING = 0.25  # of the mean spread: the amplitude with which legs part in a step
_MOST_HARMONIC = 0.45  # of that amplitude; with more at twice the frequency, they part twice


def find_period(images: Floats, frames: NDArray[np.int64]) -> tuple[float, float, Floats]:
    """The autocorrelation at the period, the frames of a cycle, and each frame's leg spread.

    `images` are silhouettes in 0..1 with these frame numbers, which start at 0 and may skip.
    """
    spread = _leg_spread(images, frames)
    correlation = _autocorrelation(images, frames)
    inner = correlation[1:-1]
    is_peak = (inner > correlation[:-2]) & (inner >= correlation[2:])
    follows_trough = np.minimum.accumulate(correlation)[1:-1] < 0
    peaks = 1 + np.flatnonzero(is_peak & follows_trough)
    peaks = peaks[peaks >= SHORTEST_STEP]
    if not len(peaks):
        return 0, 1, spread
    # Every multiple of the period is a peak too.
    lag = peaks[np.argmax(correlation[peaks] >= _PEAK_SHARE * correlation[peaks].max())]
    before, top, after = correlation[lag - 1 : lag + 2]
    period = float(lag + (before - after) / (2 * (before - 2 * top + after)))  # a parabola's top
    return float(top), period * (2 if _is_one_step(spread, period) else 1), spread


def _leg_spread(images: Floats, frames: NDArray[np.int64]) -> Floats:
    """The standard deviation of x below the knee, interpolated over skipped frames."""
    columns = images[:, KNEE:].sum(1) + 1e-3
    x = np.arange(WIDTH, dtype=np.float32)
    mean, square = (columns @ x**power / columns.sum(1) for power in (1, 2))
    deviation = np.sqrt(np.maximum(square - mean**2, 0))
    return np.interp(np.arange(frames[-1] + 1), frames, deviation).astype(np.float32)


def _autocorrelation(images: Floats, frames: NDArray[np.int64]) -> Floats:
    """Of the legs' pixels, at each lag from 0; empty if they do not move."""
    count = int(frames[-1]) + 1
    legs = np.zeros((count, (HEIGHT - _THIGH) * WIDTH), np.float32)
    legs[frames] = images[:, _THIGH:].reshape(len(images), -1)
    present = np.isin(np.arange(count), frames).astype(np.float32)[:, None]
    # A walker's look drifts as they come nearer; the gait is what is left without that trend.
    window = 1, max(_LEAST_TREND_WINDOW, count // 2) | 1
    legs -= present * cv2.blur(legs, window) / (cv2.blur(present, window) + 1e-6)
    products = legs @ legs.T
    if products.trace() < _LEAST_MOTION * len(frames):
        return np.empty(0, np.float32)
    pairs = present @ present.T
    lags = range(min(int(_LONGEST_LAG * count), _LONGEST_CYCLE) + 1)
    covariance = np.array([products.trace(lag) / max(pairs.trace(lag), 1) for lag in lags])
    return covariance / covariance[0]


def _is_one_step(spread: Floats, period: float) -> bool:
    """From the side one leg looks like the other, so a step repeats, in which they part once."""
    waves = np.exp(2j * np.pi * np.outer([1, 2], np.arange(len(spread))) / period)
    first, second = 2 * np.abs(waves @ (spread - spread.mean())) / spread.sum()
    parts_once = first > _LEAST_SWING and second < _MOST_HARMONIC * first
    return bool(parts_once and spread.mean() > _SIDE_SPREAD)
