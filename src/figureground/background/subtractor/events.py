"""When and where things moved, from a stream of masks."""

from dataclasses import dataclass
from numbers import Real

import cv2
import numpy as np

from figureground._core.checks import as_mask, check_type
from figureground._core.errors import UsageError
from figureground._core.types import Mask
from figureground.background.model.sizes import working_ratio

# Chosen by hand.
_GAP = 0.5  # seconds for which a thing may be missed
_LEAST_FRAMES = 3
_SPECK = 1 / 4000  # of the frame
_REACH = 0.03  # of the frame's side

Edges = tuple[int, int, int, int]  # left, top, right, bottom


@dataclass(frozen=True)
class Event:
    """One thing, or several that met, from its first frame to the end of its last.

    Attributes
    ----------
    start, end
        In seconds.
    x, y, width, height
        The box, in pixels, around everywhere that it went.
    area
        The most pixels that it covered in one frame.
    """

    start: float
    end: float
    x: int
    y: int
    width: int
    height: int
    area: int


@dataclass
class _Track:
    start: float
    end: float
    frames: int
    area: int
    whole: Edges
    latest: Edges


class EventFinder:
    """Links the blobs of successive masks that lie close together into events.

    Examples
    --------
    >>> finder = EventFinder()
    >>> for second in range(3):
    ...     finder.update(np.pad(np.ones((20, 10), bool), 5), second, 1)
    >>> finder.events
    [Event(start=0, end=3, x=5, y=5, width=10, height=20, area=200)]
    """

    def __init__(self) -> None:
        self._open: list[_Track] = []
        self._closed: list[_Track] = []
        self._frames = 0

    def update(self, mask: Mask, time: float, duration: float) -> None:
        """Take the bool (H, W) mask of the frame shown from `time` for `duration`, in seconds."""
        mask = as_mask(mask, np.shape(mask), "mask")
        if mask.ndim != 2 or not mask.size:
            raise UsageError(f"`mask` must be (H, W), not {mask.shape}.")
        check_type(time, Real, "time")
        check_type(duration, Real, "duration")
        self._frames += 1
        reach = _REACH * np.sqrt(mask.size)
        fresh = [_Track(time, time + duration, 1, area, box, box) for box, area in _blobs(mask)]
        groups = [[track] for track in self._open]
        for track in fresh:
            near = [g for g in groups if any(_touch(track.latest, one.latest, reach) for one in g)]
            groups = [g for g in groups if all(g is not other for other in near)]
            groups.append([track, *(one for group in near for one in group)])
        tracks = [_join(group, time) for group in groups]
        self._open = [track for track in tracks if time - track.end < _GAP]
        ended = (track for track in tracks if time - track.end >= _GAP)
        self._closed += (track for track in ended if track.frames >= _LEAST_FRAMES)

    @property
    def events(self) -> list[Event]:
        """All so far, by their start. What showed in fewer than three frames is noise."""
        lasting = [one for one in self._open if one.frames >= min(_LEAST_FRAMES, self._frames)]
        tracks = sorted(self._closed + lasting, key=lambda track: (track.start, track.whole))
        return [
            Event(track.start, track.end, left, top, right - left, bottom - top, track.area)
            for track in tracks
            for left, top, right, bottom in [track.whole]
        ]


def _blobs(mask: Mask) -> list[tuple[Edges, int]]:
    step = working_ratio(mask.shape)
    height, width = mask.shape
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


def _join(group: list[_Track], now: float) -> _Track:
    new = [track for track in group if track.start == now]
    old = [track for track in group if track.start != now]
    return _Track(
        min(track.start for track in group),
        max(track.end for track in group),
        max((track.frames for track in old), default=0) + bool(new),
        max([sum(track.area for track in new), *(track.area for track in old)]),
        _around([track.whole for track in group]),
        _around([track.latest for track in new or old]),
    )
