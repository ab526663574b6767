"""The second pass: each person and thing in the stretches where something moves."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

import cv2
import numpy as np

from figureground._core.errors import TruncatedError
from figureground._core.threads import queue_depth, run_ahead
from figureground._core.types import Box, Mask, Pixels
from figureground.background import Plate, Subtractor, estimate_plate
from figureground.background.model.differences import difference
from figureground.background.model.sizes import working_ratio
from figureground.media import Excerpt, Frame
from figureground.media.clip import Span
from figureground.media.reel import frames_in
from figureground.vision import PersonModel, TrackedPerson
from figureground.vision.association import Track, Tracks
from figureground.vision.boxes import area, as_index, shared_area, union
from figureground.vision.detections import Detection
from figureground.vision.people.identities import stride_for
from figureground.vision.resample import shrink
from figureground.workflows.events.crossings import Crossings, Line
from figureground.workflows.frames.tables import with_people

# Chosen by hand.
_PLATE_SECONDS = 120  # the subtractor follows what changes later
_PLATE_FRAMES = 60
_SPECK = 1 / 2000  # of the frame
_LARGE = 1 / 100  # of the frame; a smaller thing that stays in one place is likelier a flicker
_CHANGED = 20  # levels from the background
_LEAST_SHARE = 1 / 3  # of a patch of change; a thing's own shadow may be the rest
_PERSON_SHARE = 0.2  # of a thing's box, and of its frames: then it is a person, or is theirs


@dataclass
class Figure:
    """One person or thing, for as long as it stays in view."""

    kind: str
    start: float
    end: float
    box: Box  # around everywhere that it went
    crossings: Crossings | None
    last_step: int = 0
    id: int | None = None
    steps: int = 0
    steps_on_people: int = 0


class FigureFinder:
    """Collects the figures in `region`. One that is out of view for over `gap` seconds ends."""

    def __init__(self, region: Mask | None, line: Line | None, gap: float) -> None:
        self.truncation: TruncatedError | None = None
        self._region = region
        self._line = line
        self._gap = gap
        self._open: dict[Hashable, Figure] = {}

    def search(
        self, excerpt: Excerpt, spans: Sequence[Span], threads: int, *, only_people: bool
    ) -> Iterator[Figure]:
        """Each figure as it ends. The quiet between `spans` counts as no time: all stand still."""
        clip = excerpt.clip
        stride = stride_for(float(clip.rate))
        interval = float(stride / clip.rate)
        things = (
            _Things(_plate(excerpt, spans[0], threads), interval, threads)
            if spans and not only_people
            else None
        )
        sampled = frames_in(clip, spans, gap=float((stride - 0.5) / clip.rate))
        frames = run_ahead((frame for _, frame in sampled), queue_depth(threads))
        tracked = with_people(frames, excerpt, PersonModel(threads=threads), stride)
        try:
            with closing(run_ahead(tracked, queue_depth(threads))) as ahead:
                for step, (frame, people) in enumerate(ahead):
                    for person in people:
                        self._note(person.id, person.box, frame, step, people=[])
                    for track in things.update(frame) if things else []:
                        self._note(track, track.last.box, frame, step, people)
                    yield from self._close(step - max(self._gap / interval, 1))
        except TruncatedError as error:
            self.truncation = error
        yield from self._close(np.inf)

    def _note(
        self, key: int | Track, box: Box, frame: Frame, step: int, people: list[TrackedPerson]
    ) -> None:
        if self._region is not None and not self._region[as_index(box)].any():
            return
        if key not in self._open:
            kind = "thing" if isinstance(key, Track) else "person"
            crossings = self._line and Crossings(self._line)
            self._open[key] = Figure(kind, float(frame.time), 0, box, crossings)
        figure = self._open[key]
        figure.id = key.id if isinstance(key, Track) else key
        figure.end = float(frame.time + frame.duration)
        figure.box = union([figure.box, box])
        figure.last_step = step
        figure.steps += 1
        covered = sum(shared_area(box, person.box) for person in people)
        figure.steps_on_people += covered > _PERSON_SHARE * area(box)
        if figure.crossings:
            figure.crossings.update(box)

    def _close(self, last_step: float) -> Iterator[Figure]:
        for key, figure in list(self._open.items()):
            if figure.last_step < last_step:
                del self._open[key]
                if figure.id and figure.steps_on_people <= _PERSON_SHARE * figure.steps:
                    yield figure


def _plate(excerpt: Excerpt, first: Span, threads: int) -> Pixels | Plate:
    """At the working size: a quiet frame beside the `first` motion, or else an estimate."""
    clip = excerpt.clip
    ratio = working_ratio((clip.height, clip.width))
    if first[0] > excerpt.start or first[1] < excerpt.start + min(excerpt.span, _PLATE_SECONDS) - 1:
        quiet = first[0] if first[0] > excerpt.start else first[1]
        with closing(clip.timed(quiet)) as frames:
            if frame := next(frames, None):
                return shrink(frame.pixels, ratio)
    end = min(first[1], excerpt.start + _PLATE_SECONDS)
    opening = replace(excerpt, end=end, most=_PLATE_FRAMES)
    return estimate_plate([shrink(frame, ratio) for frame in opening], threads=threads)


class _Things:
    """Tracks of the patches of foreground, in frames that are `interval` seconds apart."""

    def __init__(self, plate: Pixels | Plate, interval: float, threads: int) -> None:
        people = PersonModel(threads=threads) if isinstance(plate, Plate) else None
        self._subtractor = Subtractor(plate, people=people)
        self._tracks = Tracks(smallest_still=_LARGE, remembers=False)
        self._interval = interval
        self._now = 0.0

    def update(self, frame: Frame) -> list[Track]:
        height, width = frame.pixels.shape[:2]
        ratio = working_ratio(frame.pixels.shape)
        small = shrink(frame.pixels, ratio)
        mask = self._subtractor.update(small)
        if mask.any():
            mask = without_scraps(mask, difference(small, self._subtractor.background)[0])
        _, labels, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
        found = []
        for label in np.flatnonzero(stats[1:, cv2.CC_STAT_AREA] >= _SPECK * mask.size) + 1:
            x, y, across, down = (ratio * stats[label, :4]).tolist()
            box = x, y, min(across, width - x), min(down, height - y)
            found.append(Detection(box, labels[as_index(stats[label, :4])] == label))
        self._now += self._interval
        return self._tracks.update(frame.pixels, found, self._now)


def without_scraps(figures: Mask, distances: Pixels) -> Mask:
    """A thing is most of the change that it lies in; a scrap of a shadow or a cloud is little."""
    count, patches = cv2.connectedComponents((figures | (distances > _CHANGED)).view(np.uint8))
    taken = np.bincount(patches[figures], minlength=count)
    return figures & (taken > _LEAST_SHARE * np.bincount(patches.ravel())).take(patches)
