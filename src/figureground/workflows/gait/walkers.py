"""Who walks in a clip, when and where, and choosing among them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from figureground._core.errors import InputError, UsageError
from figureground._core.types import Box
from figureground.gait import Walk
from figureground.workflows.gait.walks import ClipWalks

Choice = int | Sequence[int] | Literal["all"] | None

_THIRDS = ("left", "middle", "right")


@dataclass(frozen=True)
class Sighting:
    """One of several walkers in a clip.

    Attributes
    ----------
    walker
        The number by which to choose them, from 1 in order of appearance.
    start, end
        When they walk, in seconds.
    route
        Where in the picture, such as "left to right".
    time, box
        A moment at which they are seen well, and their (x, y, w, h) then.
    """

    walker: int
    start: float
    end: float
    route: str
    time: float
    box: Box

    def __str__(self) -> str:
        return f"walker {self.walker}: {self.start:.1f} to {self.end:.1f} s, {self.route}"


def sightings(found: ClipWalks) -> list[Sighting]:
    """One for each walker."""
    return [_sighting(found, own) for own in found.by_walker().values()]


def check_choice(walker: Choice, clips: int) -> None:
    """Refuse what is no choice, and numbers for more than one clip."""
    if walker is None or walker == "all":
        return
    numbers = _numbers(walker)
    if not numbers or not all(isinstance(one, int) and one > 0 for one in numbers):
        raise UsageError(f"`walker` is one or more numbers from 1, or all, not {walker!r}.")
    if clips > 1:
        raise UsageError(f"`walker` numbers are those of one clip; give one, not {clips}.")


def chosen_walks(found: ClipWalks, walker: Choice) -> list[Walk]:
    """The walks of the chosen walkers, or of all."""
    if walker is None or walker == "all":
        return found.walks
    present = found.by_walker()
    if absent := set(_numbers(walker)) - present.keys():
        raise InputError(f"has no walker {min(absent)}; `walker` may be up to {len(present)}.")
    return [walk for walk in found.walks if walk.walker in _numbers(walker)]


def _numbers(walker: Any) -> list[Any]:
    return list(walker) if isinstance(walker, Sequence) else [walker]


def _sighting(found: ClipWalks, own: list[Walk]) -> Sighting:
    def third(walk: Walk, at: int) -> str:
        return _THIRDS[min(int(3 * found.ratio * walk.centres[at] / found.width), 2)]

    entry, leaving = third(own[0], 0), third(own[-1], -1)
    route = f"in the {entry} third" if entry == leaving else f"{entry} to {leaving}"
    best = max(own, key=lambda walk: walk.size)
    middle = len(best.frames) // 2
    x, y, width, height = np.rint(found.ratio * best.boxes[middle]).astype(int).tolist()
    time = float(found.times[best.frames[middle]])
    return Sighting(own[0].walker, *found.span(own), route, time, (x, y, width, height))
