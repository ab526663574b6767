"""Cutting a stream of trajectories into windows of time, and scoring overlapping ones."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, repeat
from typing import NamedTuple

import numpy as np

from figureground.actions.fisher import Statistics
from figureground.actions.model import ActionModel, margins, shows_action, statistics_of
from figureground.actions.trajectories import Trajectories

_TIME_TOLERANCE = 1e-6  # of a window; a frame on its boundary must not fall short by rounding


class TimedTrajectories(NamedTuple):
    """When a frame is shown, in seconds, what ends on it, and whether it begins a shot."""

    start: float
    end: float
    ended: Trajectories
    is_cut: bool = False


class Window(NamedTuple):
    """A stretch of time, with the trajectories whose middle is in it."""

    start: float
    end: float
    frames: int
    trajectories: int
    activity: int  # the most trajectories under way at once
    statistics: list[Statistics]  # empty if there are no trajectories


def windows_of(
    model: ActionModel, frames: Iterable[TimedTrajectories], length: int, seconds: float | None
) -> Iterator[Window]:
    """Windows of `seconds` end to end, or else one. `length` is the steps of a trajectory."""
    origin = None

    def number(moment: tuple[Window, float]) -> int:
        nonlocal origin
        time = moment[1]
        origin = time if origin is None else origin
        return int((time - origin) / seconds + _TIME_TOLERANCE) if seconds else 0

    for _, moments in groupby(_moments(model, frames, length), number):
        yield _joined(window for window, _ in moments)


def overlapping_margins(
    model: ActionModel, steps: Iterable[Window], span: int
) -> Iterator[tuple[Window, np.ndarray | None]]:
    """Each step, with the mean margins of the windows of `span` steps that cover it.

    A step that shows no action has none. A window counts by its trajectories, so one that holds
    only the start of an action does not outvote those that hold all of it.
    """

    def vote(covered: Sequence[Window | None]) -> tuple[Window | None, int, np.ndarray | int]:
        window = _joined(filter(None, covered))
        weight = window.trajectories
        return covered[-1], weight, weight and weight * margins(model, window.statistics)

    padding = [None] * (span - 1)
    votes = map(vote, _sliding(chain(padding, steps, padding), span))
    for covering in _sliding(votes, span):
        (step, *_), weights, weighted = zip(*covering, strict=True)
        if shows_action(model, max(weights), step.activity):
            yield step, np.divide(sum(weighted), sum(weights))
        else:
            yield step, None


def _moments(
    model: ActionModel, frames: Iterable[TimedTrajectories], length: int
) -> Iterator[tuple[Window, float]]:
    """Each frame as a window, with the time by which it is grouped.

    No trajectory can have its middle in the last frames, so they go with the frame before them.
    """
    time = None
    activity = 0
    for ahead in _sliding(chain(frames, repeat(None, length)), length + 1):
        frame = ahead[0]
        assert frame
        middle = ahead[length // 2]
        if middle or time is None:
            time = frame.start
        count = len(middle.ended) if middle else 0
        statistics = statistics_of(model, middle.ended) if middle and count else []
        under_way = sum(len(one.ended) for one in ahead if one)
        # Those that a shot's end cuts short are lost, which must not pass for a pause.
        is_ending = not frame.is_cut and any(not one or one.is_cut for one in ahead)
        activity = max(activity, under_way) if is_ending else under_way
        yield Window(frame.start, frame.end, 1, count, activity, statistics), time


def _joined(windows: Iterable[Window]) -> Window:
    rest = iter(windows)
    total = next(rest)
    for one in rest:
        # A window with no trajectories has no statistics.
        added = list(map(np.add, total.statistics, one.statistics, strict=False))
        total = Window(
            total.start,
            one.end,
            total.frames + one.frames,
            total.trajectories + one.trajectories,
            max(total.activity, one.activity),
            added or total.statistics or one.statistics,
        )
    return total


def _sliding[Item](items: Iterable[Item], size: int) -> Iterator[tuple[Item, ...]]:
    """Every run of `size` neighbours."""
    recent: deque[Item] = deque(maxlen=size)
    for item in items:
        recent.append(item)
        if len(recent) == size:
            yield tuple(recent)
