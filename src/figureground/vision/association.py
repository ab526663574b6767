"""Who is who from frame to frame: detections are matched to tracks by place and by colours.

The matching follows Deep SORT (Wojke et al., 2017), with colour histograms for its network.
"""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count

import numpy as np

from figureground._core.types import Box, Floats, Pixels
from figureground.vision.boxes import area, centre, iou, shared_area
from figureground.vision.detections import Detection, appearance, joined

# Chosen by hand. Times are in seconds.
CONFIRMATION = 0.25  # for which a track must last before it gets an id
MOSTLY = 0.6  # of a box
_SURE = 0.85  # the mean score of a track's last detections, to be confirmed
_LONGEST_MISS = 0.35  # of a track that is not confirmed yet
LONGEST_OCCLUSION = 2.0  # for which what is hidden is expected to keep its course
_MOST_REMEMBERED = 50  # tracks that have left
_VIEW_EVERY = 0.5  # between the appearances that are kept of a track
_MOST_VIEWS = 16
_SMOOTHING = 0.3  # of a velocity
_COLOUR_WEIGHT = 2.0  # in a match's cost, beside place
_MOST_COST = 1.7
_SAME_COLOURS = 0.9  # the Bhattacharyya coefficient from which a newcomer has been here before
_LEAST_TRAVEL = 0.15  # of its own length, for a small figure; a hydrant never moves


@dataclass(eq=False)
class Track:
    """One person or thing so far. Until it is confirmed it has no `id`."""

    last: Detection
    first_box: Box
    first_seen: float
    last_seen: float
    id: int | None = None
    velocity: np.ndarray = field(default_factory=lambda: np.zeros(2))
    scores: deque[float] = field(default_factory=lambda: deque(maxlen=8))
    views: deque[Floats] = field(default_factory=lambda: deque(maxlen=_MOST_VIEWS))
    last_view: float = -np.inf

    @property
    def has_travelled(self) -> bool:
        """Whether both sides of the box have moved one way; a passer-by would move only one."""
        first, last = (np.reshape(box, (2, 2)).cumsum(0) for box in (self.first_box, self.last.box))
        shifts = last - first
        travel = np.maximum(shifts.min(0), -shifts.max(0)).max()
        return bool(travel > _LEAST_TRAVEL * max(self.last.box[2:]))

    def predicted_box(self, now: float) -> Box:
        x, y = np.rint(self.last.box[:2] + self.velocity * (now - self.last_seen)).astype(int)
        return int(x), int(y), *self.last.box[2:]

    def likeness(self, colours: Floats) -> float:
        return max((float(view @ colours) for view in self.views), default=1)

    def cost(self, box: Box, colours: Floats, now: float) -> float:
        """0 for the same place and colours. What is hidden may stray further as time passes."""
        expected = self.predicted_box(now)
        reach = max(expected[2:]) * (1 + now - self.last_seen)
        distance = float(np.linalg.norm(centre(expected) - centre(box))) / reach
        return 1 - iou(expected, box) + distance + _COLOUR_WEIGHT * (1 - self.likeness(colours))

    def follow(self, found: Detection, colours: Floats, now: float, *, is_alone: bool) -> None:
        """What overlaps another track may have its pixels, so nothing is learned then."""
        if is_alone and now > self.last_seen:
            elapsed = now - self.last_seen
            step = (centre(found.box) - centre(self.last.box)) / elapsed
            weight = min(1, elapsed / min(now - self.first_seen, _SMOOTHING))
            self.velocity += weight * (step - self.velocity)
        if (is_alone or not self.views) and now - self.last_view >= _VIEW_EVERY:
            self.views.append(colours)
            self.last_view = now
        self.scores.append(found.score)
        self.last = found
        self.last_seen = now


class Tracks:
    """The tracks of some footage.

    One whose box is under `smallest_still` of the frame must travel to be confirmed. With
    `remembers`, one that looks like a missing one gets its id.
    """

    def __init__(self, *, smallest_still: float, remembers: bool) -> None:
        self.current: list[Track] = []
        self._smallest_still = smallest_still
        self._remembers = remembers
        self._frame_area = 0
        self._departed: deque[Track] = deque(maxlen=_MOST_REMEMBERED)
        self._ids = count(1)

    def update(self, frame: Pixels | None, found: Sequence[Detection], now: float) -> list[Track]:
        """Take a frame's detections, and give their tracks. With no frame, only place counts."""
        if frame is not None:
            self._frame_area = frame.shape[0] * frame.shape[1]
        seen = self._match(frame, found, now)
        for track, (detection, colours) in seen.items():
            track.follow(detection, colours, now, is_alone=self._is_alone(track, detection, now))
            has_lasted = now - track.first_seen >= CONFIRMATION
            if track.id is None and has_lasted and self._is_believable(track):
                self._confirm(track, colours)
        self._retire(now)
        return list(seen)

    def end_shot(self) -> None:
        """All leave. Those who were there throughout a very short shot are believed."""
        for track in self.current:
            if track.id is None and track.first_seen == 0 and self._is_believable(track):
                track.id = next(self._ids)
        self._retire(np.inf)

    def _retire(self, now: float) -> None:
        for track in list(self.current):
            if now - track.last_seen > (LONGEST_OCCLUSION if track.id else _LONGEST_MISS):
                self.current.remove(track)
                self._departed.extend([track] if track.id else [])

    def _match(
        self, frame: Pixels | None, found: Sequence[Detection], now: float
    ) -> dict[Track, tuple[Detection, Floats]]:
        """The cheapest pairs first, and confirmed tracks before the others."""
        colours = [appearance(frame, detection) for detection in found]
        pairs = [
            (track.id is None, cost, number, index)
            for number, track in enumerate(self.current)
            for index, detection in enumerate(found)
            if (cost := track.cost(detection.box, colours[index], now)) < _MOST_COST
        ]
        pieces: dict[Track, list[int]] = {}
        free = dict(enumerate(found))
        for _, _, number, index in sorted(pairs):
            if index in free and self.current[number] not in pieces:
                pieces[self.current[number]] = [index]
                del free[index]
        for index, detection in free.items():
            owner = next((track for track in pieces if _is_piece(detection, track, now)), None)
            if owner is None:
                self.current.append(owner := Track(detection, detection.box, now, now))
            pieces.setdefault(owner, []).append(index)
        seen = {}
        for track, own in pieces.items():
            figure = joined([found[index] for index in own])
            seen[track] = figure, colours[own[0]] if len(own) == 1 else appearance(frame, figure)
        return seen

    def _is_alone(self, track: Track, detection: Detection, now: float) -> bool:
        others = (one.predicted_box(now) for one in self.current if one.id and one is not track)
        return all(shared_area(detection.box, box) < (1 - MOSTLY) * area(box) for box in others)

    def _is_believable(self, track: Track) -> bool:
        is_large = area(track.last.box) > self._smallest_still * self._frame_area
        return bool(np.mean(track.scores) >= _SURE) and (is_large or track.has_travelled)

    def _confirm(self, track: Track, colours: Floats) -> None:
        hidden = [one for one in self.current if one.id and one.last_seen < track.first_seen]
        missing = [*hidden, *self._departed] if self._remembers else []
        twin = max(missing, key=lambda one: one.likeness(colours), default=None)
        if twin is None or twin.likeness(colours) < _SAME_COLOURS:
            track.id = next(self._ids)
            return
        track.id = twin.id
        track.views.extend(twin.views)
        (self.current if twin in hidden else self._departed).remove(twin)


def _is_piece(detection: Detection, track: Track, now: float) -> bool:
    """Whether a detection has no head of its own, and lies where a track should be."""
    inside = shared_area(detection.box, track.predicted_box(now))
    return detection.parts[0] is None and inside > MOSTLY * area(detection.box)
