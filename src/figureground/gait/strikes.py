"""The moments at which a walker's feet are farthest apart, about the heel strikes."""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from figureground.gait.silhouettes import HEIGHT, WIDTH
from figureground.gait.walks import Walk

# Chosen by hand. Times are in the walk's usual steps.
STEP_TIMES = (0.5, 1.5)  # beyond them a peak is false, or one was missed
_SMOOTHING = 0.1  # the sigma that takes out a rough outline, but leaves a limp
_LEAST_PARTING = 0.03 * HEIGHT  # pixels of leg spread; seen from the front it changes less
_MOST_HIDDEN = 0.25  # a peak within a longer gap in the track cannot be timed
_HARMONICS = 4  # of the mean step
_REACH = 0.25  # the sigma of the frames around a strike that have a say in it
_LEAST_STRIKES = 3  # for a mean step
_LEAST_FRAMES = 4  # of a step; fewer cannot fix a curve through it


def heel_strikes(walk: Walk) -> np.ndarray:
    """The frames, with fractions, at which the legs are seen to be farthest apart."""
    if walk.signal is None or not walk.period:
        return np.empty(0)
    usual = walk.period / 2
    signal = walk.signal.astype(float)[None]
    spread = cv2.GaussianBlur(signal, (0, 1), _SMOOTHING * usual, borderType=cv2.BORDER_REPLICATE)[
        0
    ]
    peaks = _peaks(spread, reach=max(1, round(STEP_TIMES[0] * usual)))
    before, top, after = (spread[peaks + shift] for shift in (-1, 0, 1))
    offsets = (before - after) / (2 * (before - 2 * top + after) - 1e-9)  # to a parabola's top
    at = np.searchsorted(walk.frames, walk.first + peaks)
    hidden = walk.frames[np.minimum(at + 1, len(walk.frames) - 1)] - walk.frames[at - 1] - 2
    return (walk.first + peaks + offsets)[hidden <= _MOST_HIDDEN * usual]


def _peaks(spread: np.ndarray, reach: int) -> np.ndarray:
    """The highest points within `reach` frames, from which the legs close on both sides."""
    near = sliding_window_view(np.pad(spread, reach, "edge"), 2 * reach + 1)
    trough = np.maximum(near[:, :reach].min(1), near[:, -reach:].min(1))
    return np.flatnonzero((near.argmax(1) == reach) & (spread - trough > _LEAST_PARTING))


def aligned(walk: Walk, strikes: np.ndarray) -> np.ndarray:
    """The strikes, moved to where the whole figure has the pose that it has in its mean step.

    The legs' spread hardly changes at its peak, so a flaw in the outline moves that a long way,
    but knees and arms go on moving. This needs a view in which both feet's steps look alike.
    """
    usual = walk.period / 2
    if walk.profiles is None or len(strikes) < _LEAST_STRIKES or usual < _LEAST_FRAMES:
        return strikes
    rows = walk.profiles.reshape(-1, WIDTH).astype(np.float32)
    poses = cv2.GaussianBlur(rows, (0, 1), 1).reshape(len(walk.frames), -1)
    numbers = np.append(0, np.cumsum(np.rint(np.diff(strikes) / usual).clip(1)))
    beyond = walk.frames - walk.frames.clip(strikes[0], strikes[-1])
    phases = np.interp(walk.frames, strikes, numbers) + beyond / usual
    # The mean step is a Fourier series of the phase. One Gauss-Newton step fits each frame to it.
    speeds = 2 * np.pi * np.arange(_HARMONICS + 1)
    cosines, sines = np.cos(np.outer(phases, speeds)), np.sin(np.outer(phases, speeds))
    basis = np.hstack([cosines, sines])
    within = np.abs(beyond) < usual / 2
    series = np.linalg.lstsq(basis[within], poses[within], rcond=1e-3)[0]
    slopes = np.hstack([-speeds * sines, speeds * cosines]) @ series
    certainty = np.square(slopes).sum(1) + 1e-9
    phases += ((poses - basis @ series) * slopes).sum(1) / certainty
    shifts = []
    for strike, number in zip(strikes, numbers, strict=True):
        times = (walk.frames - strike) / usual
        weights = np.sqrt(certainty * np.exp(-((times / _REACH) ** 2) / 2))
        # A parabola, since a limp has one pace before a strike and another after it.
        _, pace, lead = np.polyfit(times, phases - number, 2, w=weights)
        shifts.append(-usual * np.clip(lead / pace, -_REACH, _REACH))
    return strikes + shifts - np.mean(shifts)
