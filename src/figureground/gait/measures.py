"""The steps of a walk, and their timing and length."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from figureground._core.errors import UsageError
from figureground.gait.strikes import STEP_TIMES, aligned, heel_strikes
from figureground.gait.walks import CAMERA_DISTANCE, Walk

_BODY_HEIGHTS = (0.5, 2.5)  # metres; a number outside them is in another unit
# Chosen by hand.
_LEAST_STEPS = 4  # two of each foot, for variability
_UPRIGHT = 0.9  # the quantile of a figure's height at which it stands on a straight leg
_MOST_DEPTH = 0.3  # of the way across the picture; it shortens lengths by 4%


@dataclass(frozen=True)
class Step:
    """From one moment at which the feet are farthest apart, about a heel strike, to the next.

    Attributes
    ----------
    foot
        "A" or "B", in turn. A silhouette does not show which is the left.
    start, end
        In seconds.
    length
        How far the body moved, in the walk's `unit`, or None.
    """

    foot: str
    start: float
    end: float
    length: float | None


@dataclass(frozen=True)
class GaitMeasures:
    """The measures of one straight walk. What the footage does not show is None.

    Attributes
    ----------
    walker
        The same number for the walks of one track, from 1.
    start, end
        In seconds.
    cadence
        Steps a minute.
    variability
        The standard deviation of step times about each foot's own mean, over the mean step time.
    symmetry
        The quicker foot's mean step time over the slower one's: 1 is even.
    stride, speed
        The length of two steps, and the distance a second. They need a walk across the picture.
    unit
        Of lengths: "heights" of the body, or "metres".
    steps
        Those that could be timed, which takes a view from the side.
    """

    walker: int
    start: float
    end: float
    cadence: float | None
    variability: float | None
    symmetry: float | None
    stride: float | None
    speed: float | None
    unit: str
    steps: list[Step]


def measure_walk(
    walk: Walk,
    *,
    rate: float = 25,
    times: ArrayLike | None = None,
    body_height: float | None = None,
) -> GaitMeasures:
    """Time each step of a walk, and measure its pace and regularity.

    Parameters
    ----------
    walk
        From `find_walks`.
    rate, times
        Frames a second or, if that varies, the seconds of every frame of the clip.
    body_height
        The walker's, in metres, to have lengths in metres and not in body heights.

    Returns
    -------
    GaitMeasures

    Examples
    --------
    >>> (walk,) = find_walks(Walker(0).masks(frames=80, step_times=[0.5]))
    >>> round(measure_walk(walk).cadence)
    120
    """
    check_body_height(body_height)
    if not isinstance(walk, Walk) or not len(walk.frames):
        raise UsageError("`walk` must come from find_walks; an energy image has no steps.")
    if not rate > 0:
        raise UsageError(f"`rate` must be above 0, not {rate}.")
    clock = None if times is None else np.asarray(times, float)
    if clock is not None and (clock.ndim != 1 or len(clock) <= walk.last):
        raise UsageError(f"`times` must have the seconds of frames 0 to {walk.last} at least.")
    seconds = walk.frames / rate if clock is None else clock[walk.frames]
    way = _way(walk)
    places = None if way is None else way * (body_height or 1)
    steps = _steps(walk, seconds, places)
    start, end = float(seconds[0]), float(seconds[-1])
    if len(steps) > 1:
        cadence = 60 / _mean_of_both_feet(steps, [step.end - step.start for step in steps])
    else:
        cadence = walk.cadence((walk.last - walk.first) / (end - start))
    stride = speed = None
    if places is not None and len(steps) > 1:
        stride = 2 * _mean_of_both_feet(steps, [step.length or 0 for step in steps])
        speed = stride * cadence / 120
    variability, symmetry = _regularity(steps)
    unit = "metres" if body_height else "heights"
    return GaitMeasures(
        walk.walker, start, end, cadence or None, variability, symmetry, stride, speed, unit, steps
    )


def check_body_height(body_height: float | None) -> None:
    least, most = _BODY_HEIGHTS
    if body_height is not None and not least <= body_height <= most:
        raise UsageError(f"`body_height` is in metres, such as 1.75; {body_height:g} cannot be.")


def _steps(walk: Walk, seconds: np.ndarray, places: np.ndarray | None) -> list[Step]:
    """`seconds` and `places` are those of the walk's frames."""
    steps = []
    number = 0
    found = heel_strikes(walk)
    is_from_the_side = places is not None
    for strikes in pairwise(aligned(walk, found) if is_from_the_side else found):
        usual_steps = (strikes[1] - strikes[0]) / (walk.period / 2)
        if STEP_TIMES[0] <= usual_steps <= STEP_TIMES[1]:
            start, end = np.interp(strikes, walk.frames, seconds).tolist()
            ends = None if places is None else np.interp(strikes, walk.frames, places)
            length = None if ends is None else float(np.ptp(ends))
            steps.append(Step("AB"[number % 2], start, end, length))
        number += max(1, round(usual_steps))  # the feet keep their turns through hidden steps
    return steps


def _way(walk: Walk) -> np.ndarray | None:
    """The place of the trunk in each frame, in body heights, if it goes across the picture."""
    heights = walk.boxes[:, 3]
    # Each step has its dip, so the trend is fitted and the upright height is taken about it.
    trend = np.polyval(np.polyfit(walk.frames, heights, 1), walk.frames)
    upright = trend * np.quantile(heights / trend, _UPRIGHT)
    way = np.cumsum(np.diff(walk.centres, prepend=walk.centres[0]) / upright)
    depth = CAMERA_DISTANCE * np.ptp(np.log(upright))
    return way if walk.is_directed and depth < _MOST_DEPTH * abs(way[-1]) else None


def _by_foot(steps: list[Step], values: list[float]) -> list[np.ndarray]:
    feet = np.array([step.foot for step in steps])
    return [np.array(values)[feet == foot] for foot in np.unique(feet)]


def _mean_of_both_feet(steps: list[Step], values: list[float]) -> float:
    """An odd number of steps must not favour one foot."""
    return float(np.mean([own.mean() for own in _by_foot(steps, values)]))


def _regularity(steps: list[Step]) -> tuple[float | None, float | None]:
    """Variability and symmetry. A steady limp is not variability, so each foot has its own mean."""
    feet = _by_foot(steps, [step.end - step.start for step in steps])
    if len(feet) < 2:
        return None, None
    means = [own.mean() for own in feet]
    symmetry = float(min(means) / max(means))
    if len(steps) < _LEAST_STEPS:
        return None, symmetry
    squares = sum(((own - own.mean()) ** 2).sum() for own in feet)
    deviation = np.sqrt(squares / (len(steps) - len(feet)))
    return float(deviation / np.mean(means)), symmetry
