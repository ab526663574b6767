"""The period of a gait, from any side."""

import cv2
import numpy as np
from numpy.typing import NDArray

from figureground._core.types import Floats
from figureground.gait.silhouettes import HEIGHT, WIDTH

KNEE = round(0.715 * HEIGHT)
SHORTEST_STEP = 3  # frames
_WIDE = 0.07 * HEIGHT  # a spread that legs have only when seen from the side
_THIGH = round(0.56 * HEIGHT)
_LONGEST_CYCLE = 400  # frames: two seconds of slow motion


def find_rhythm(images: Floats, frames: NDArray[np.int64]) -> tuple[float, float, Floats]:
    """How strongly the legs repeat, the frames of a cycle, and the legs' spread in each frame.

    `images` are silhouettes in 0..1 with these frame numbers, which start at 0 and may skip.
    """
    count = int(frames[-1]) + 1
    columns, places = images[:, KNEE:].sum(1) + 1e-3, np.arange(WIDTH, dtype=np.float32)
    mean, square = (columns @ places**power / columns.sum(1) for power in (1, 2))
    spread = np.interp(np.arange(count), frames, np.sqrt(np.maximum(square - mean**2, 0))).astype(
        np.float32
    )
    legs = np.zeros((count, (HEIGHT - _THIGH) * WIDTH), np.float32)
    legs[frames] = images[:, _THIGH:].reshape(len(images), -1)
    present = np.isin(np.arange(count), frames).astype(np.float32)[:, None]
    # A walker's look drifts as they come nearer; the gait is what is left.
    window = 1, max(31, count // 2) | 1
    legs -= present * cv2.blur(legs, window) / (cv2.blur(present, window) + 1e-6)
    products, pairs = legs @ legs.T, present @ present.T
    if products.trace() < 0.5 * len(frames):
        return 0, 1, spread
    lags = np.arange(min(int(0.65 * count), _LONGEST_CYCLE) + 1)
    likeness = np.array([products.trace(lag) / max(pairs.trace(lag), 1) for lag in lags])
    likeness /= likeness[0]
    is_peak = (likeness[1:-1] > likeness[:-2]) & (likeness[1:-1] >= likeness[2:])
    peaks = lags[1:-1][
        is_peak & (np.minimum.accumulate(likeness)[1:-1] < 0) & (lags[1:-1] >= SHORTEST_STEP)
    ]
    if not len(peaks):
        return 0, 1, spread
    # Every multiple of the period is a peak too.
    lag = peaks[np.argmax(likeness[peaks] >= 0.55 * likeness[peaks].max())]
    before, top, after = likeness[lag - 1 : lag + 2]
    repeat = float(lag + (before - after) / (2 * (before - 2 * top + after)))
    # From the side one leg looks like the other, so a step repeats, in which they part once.
    waves = np.exp(2j * np.pi * np.outer([1, 2], np.arange(count)) / repeat)
    once, twice = 2 * np.abs(waves @ (spread - spread.mean())) / spread.sum()
    is_step = once > 0.25 and twice < 0.45 * once and spread.mean() > _WIDE
    return float(top), repeat * (2 if is_step else 1), spread
