"""When and where things moved, from a stream of masks."""

from dataclasses import dataclass

import cv2
import numpy as np

from figureground._core.types import Mask
from figureground.background.model.sizes import working_ratio

_GAP = 0.5  # seconds for which a thing may be missed
_LEAST_FRAMES = 3
_SPECK = 1 / 4000  # of the frame
_REACH = 0.03  # of the frame's side

Edges = tuple[int, int, int, int]  # left, top, right, bottom


@dataclass(frozen=True)
class Event:
    """One thing, or several that met, from its first frame to the end of its last.

    Times are in seconds. The box holds everywhere that it went, and `area` is its most pixels.
    """

    start: float
    end: float
    x: int
    y: int
    width: int
    height: int
    area: int


@dataclass
class _Trail:
    start: float
    end: float
    frames: int
    area: int
    whole: Edges
    latest: Edges


class EventFinder:
    """Links the patches of successive masks that lie close together."""

    def __init__(self) -> None:
        self._open: list[_Trail] = []
        self._closed: list[_Trail] = []
        self._frames = 0

    def update(self, mask: Mask, time: float, duration: float) -> None:
        """Take the bool (H, W) mask of the frame that is shown from `time` for `duration`."""
        self._frames += 1
        reach = _REACH * np.sqrt(mask.size)
        fresh = [_Trail(time, time + duration, 1, area, box, box) for box, area in _patches(mask)]
        groups = [[trail] for trail in self._open]
        for trail in fresh:
            near = [g for g in groups if any(_touch(trail.latest, one.latest, reach) for one in g)]
            groups = [g for g in groups if all(g is not other for other in near)]
            groups.append([trail, *(one for group in near for one in group)])
        trails = [_join(group, time) for group in groups]
        self._open = [trail for trail in trails if time - trail.end < _GAP]
        ended = (trail for trail in trails if time - trail.end >= _GAP)
        self._closed += (trail for trail in ended if trail.frames >= _LEAST_FRAMES)

    @property
    def events(self) -> list[Event]:
        """All so far, by their start. What showed in fewer than three frames is noise."""
        lasting = [one for one in self._open if one.frames >= min(_LEAST_FRAMES, self._frames)]
        trails = sorted(self._closed + lasting, key=lambda trail: (trail.start, trail.whole))
        return [
            Event(trail.start, trail.end, left, top, right - left, bottom - top, trail.area)
            for trail in trails
            for left, top, right, bottom in [trail.whole]
        ]


def _patches(mask: Mask) -> list[tuple[Edges, int]]:
    step, (height, width) = working_ratio(mask.shape), mask.shape
    small = np.ascontiguousarray(mask[::step, ::step]).view(np.uint8)
    if not small.any():
        return []
    stats = cv2.connectedComponentsWithStats(small)[2][1:]
    large = stats[stats[:, cv2.CC_STAT_AREA] >= _SPECK * small.size] * step
    return [
        ((x, y, min(x + across, width), min(y + down, height)), area * step)
        for x, y, across, down, area in large.tolist()
    ]


def _touch(one: Edges, other: Edges, reach: float) -> bool:
    return max(one[0] - other[2], other[0] - one[2], one[1] - other[3], other[1] - one[3]) < reach


def _around(boxes: list[Edges]) -> Edges:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def _join(group: list[_Trail], now: float) -> _Trail:
    new = [trail for trail in group if trail.start == now]
    old = [trail for trail in group if trail.start != now]
    return _Trail(
        min(trail.start for trail in group),
        max(trail.end for trail in group),
        max((trail.frames for trail in old), default=0) + bool(new),
        max([sum(trail.area for trail in new), *(trail.area for trail in old)]),
        _around([trail.whole for trail in group]),
        _around([trail.latest for trail in new or old]),
    )
