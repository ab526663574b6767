"""The people in every frame of some footage, each with an id that lasts."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from math import dist

import numpy as np

from figureground._core.checks import as_frame, check_same_size
from figureground._core.errors import TruncatedError, UsageError
from figureground._core.types import Box, Mask, Pixels
from figureground.vision.association import CONFIRMATION, Track
from figureground.vision.boxes import as_index
from figureground.vision.detections import Detection, resized
from figureground.vision.people.model import PersonModel, default_people
from figureground.vision.people.segmentation import Point
from figureground.vision.people.tracking import PersonTracker

_RUNS_A_SECOND = 15  # of the network; a hand strays little from a straight line in between
_DELAY = CONFIRMATION + 0.15  # seconds that results wait, for confirmation and across misses
# Chosen by hand.
_NEW_PART = 0.35  # the score that a head or palm needs, where none was before
_PART_REACH = 0.2  # of a person's length, which a hand may go between two runs


@dataclass(frozen=True, eq=False)
class TrackedPerson:
    """One person in one frame, as `track_people` gives them.

    Attributes
    ----------
    id
        The same in every frame, from 1.
    box, mask
        (x, y, width, height) in pixels, and bool (H, W).
    score
        The mean probability in the mask, in 0..1.
    head, left_palm, right_palm
        None if out of view or unsure. Left and right are the person's own.
    """

    id: int
    box: Box
    score: float
    head: Point | None
    left_palm: Point | None
    right_palm: Point | None
    _silhouette: Mask = field(repr=False)
    _shape: tuple[int, ...] = field(repr=False)

    @cached_property
    def mask(self) -> Mask:
        return mask_of(self, self._shape)


def mask_of(person: TrackedPerson, shape: tuple[int, ...]) -> Mask:
    """The person's mask in a copy of their frame that has another size."""
    scale = np.tile(np.divide(shape[1::-1], person._shape[1::-1]), 2)
    x, y, width, height = np.rint(scale * person.box).astype(int).tolist()
    mask = np.zeros(shape[:2], bool)
    if (inside := mask[as_index((x, y, width, height))]).size:
        inside[:] = resized(person._silhouette, inside.shape[::-1])
    return mask


def track_people(
    frames: Iterable[Pixels], *, rate: float | None = None, model: PersonModel | None = None
) -> Iterator[list[TrackedPerson]]:
    """Find the people in each frame, and keep them apart as they touch, cross, hide and return.

    The network runs about 15 times a second, around the people and wherever something moves, so it
    also finds those who are too small to see in a whole frame. The frames between are interpolated.
    It reads 0.4 seconds ahead of what it yields.

    Parameters
    ----------
    frames
        RGB uint8 (H, W, 3) frames in order, or a clip.
    rate
        Frames a second; by default the clip's, or 25.
    model
        By default the shipped one, on all cores.

    Yields
    ------
    list of TrackedPerson
        For each frame, by id.

    References
    ----------
    N. Wojke, A. Bewley and D. Paulus, "Simple Online and Realtime Tracking with a Deep
    Association Metric", ICIP 2017.

    Examples
    --------
    >>> empty_room = [read_image("plate.jpg")] * 2
    >>> list(track_people(empty_room))
    [[], []]
    """
    rate = float(getattr(getattr(frames, "clip", frames), "rate", 25) if rate is None else rate)
    if not 0 < rate < np.inf:
        raise UsageError(f"`rate` must be a positive number of frames a second, not {rate}.")
    return _tracked(frames, rate, model or default_people())


def people_of_photo(model: PersonModel, photo: Pixels) -> list[TrackedPerson]:
    """The same for one picture, on which the network takes more care. The largest is number 1."""
    return [
        TrackedPerson(number, box, score, head, left, right, mask[as_index(box)], photo.shape)
        for number, (box, mask, score, head, left, right) in enumerate(model.find(photo), 1)
    ]


def stride_for(rate: float) -> int:
    """The tracker works on every so-manyth frame."""
    return max(1, round(rate / _RUNS_A_SECOND))


def _tracked(
    frames: Iterable[Pixels], rate: float, model: PersonModel
) -> Iterator[list[TrackedPerson]]:
    stride = stride_for(rate)
    tracker = PersonTracker(model, stride / rate)
    delay = max(2 * stride, round(_DELAY * rate))
    waiting: deque[dict[Track, Detection]] = deque()
    shape: tuple[int, ...] = ()
    last = truncation = None
    try:
        for number, frame in enumerate(frames):
            last = as_frame(frame, "frames")
            check_same_size(last, shape := shape or last.shape)
            waiting.append({})
            if number % stride == 0:
                _add_to_last(waiting, tracker.update(last))
            if len(waiting) > delay:
                yield _people(waiting.popleft(), shape)
    except TruncatedError as error:
        truncation = error
    if last is not None:
        _add_to_last(waiting, tracker.update(last, is_last=True))
        tracker.tracks.end_shot()
    yield from (_people(seen, shape) for seen in waiting)
    if truncation:
        raise truncation


def _add_to_last(waiting: deque[dict[Track, Detection]], tracks: list[Track]) -> None:
    """Enter each track in the last frame, and in those since it was last seen."""
    last = len(waiting) - 1
    for track in tracks:
        before = max((index for index in range(last) if track in waiting[index]), default=last)
        found = _without_stray_parts(waiting[before].get(track, track.last), track.last)
        for index in range(before + 1, last):
            share = (index - before) / (last - before)
            waiting[index][track] = _between(waiting[before][track], found, share)
        waiting[last][track] = found
        _bridge_parts([seen for seen in waiting if track in seen], track)


def _without_stray_parts(before: Detection, now: Detection) -> Detection:
    """A faint part may continue its track, but not begin one: it is often the other hand's echo."""
    reach = _PART_REACH * max(now.box[2:])
    parts = [
        new
        if new and (new.score >= _NEW_PART or (old and dist(old[:2], new[:2]) < reach))
        else None
        for old, new in zip(before.parts, now.parts, strict=True)
    ]
    return now._replace(parts=parts)


def _bridge_parts(frames: list[dict[Track, Detection]], track: Track) -> None:
    """A part that is back in the last frame was only missed, if it was there a moment ago."""
    for part, after in enumerate(frames[-1][track].parts):
        points = [seen[track].parts[part] for seen in frames[:-1]]
        start = max((index for index, point in enumerate(points) if point), default=0)
        if not (after and points and (before := points[start])):
            continue
        for step, seen in enumerate(frames[start + 1 : -1], 1):
            parts = list(seen[track].parts)
            parts[part] = _point_between(before, after, step / (len(points) - start))
            seen[track] = seen[track]._replace(parts=parts)


def _point_between(before: Point, after: Point, share: float) -> Point:
    return Point(*(old + share * (new - old) for old, new in zip(before, after, strict=True)))


def _between(before: Detection, after: Detection, share: float) -> Detection:
    nearer = before if share <= 0.5 else after
    corners = [np.cumsum(np.reshape(one.box, (2, 2)), 0) for one in (before, after)]
    left, top, right, bottom = np.rint(corners[0] + share * np.diff(corners, axis=0)[0]).flat
    parts = [
        _point_between(first, second, share) if first and second else own
        for first, second, own in zip(before.parts, after.parts, nearer.parts, strict=True)
    ]
    box = int(left), int(top), int(right - left), int(bottom - top)
    return nearer._replace(box=box, parts=parts)


def _people(seen: dict[Track, Detection], shape: tuple[int, ...]) -> list[TrackedPerson]:
    people = []
    for track, (box, silhouette, score, (head, left, right)) in seen.items():
        if track.id:
            people.append(TrackedPerson(track.id, box, score, head, left, right, silhouette, shape))
    return sorted(people, key=lambda person: person.id)
