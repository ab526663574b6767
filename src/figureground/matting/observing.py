"""What frames show before any matte is known. That work can run ahead, on a thread of its own."""

from typing import NamedTuple

import cv2

from figureground._core.checks import as_frame, as_probability
from figureground._core.errors import UsageError
from figureground._core.types import Floats, Mask, Pixels
from figureground.matting.history import History
from figureground.matting.model import FRESH, freshness
from figureground.matting.scales import working_ratios
from figureground.vision.bars import find_bars
from figureground.vision.people.following import PersonFollower
from figureground.vision.resample import shrink
from figureground.vision.shots import ShotDetector, Transition


class PersonCue(NamedTuple):
    """The probability of a person in a shrunk frame, and its `freshness`, or 0 for no answer."""

    probability: Floats
    trust: Floats | float


class Observation(NamedTuple):
    """A frame, its shrunk copy, and the cues in that. `is_given` says that `person` is a user's."""

    frame: Pixels
    small: Pixels
    is_cut: bool
    bars: Mask | None
    motion: list[Floats]
    person: PersonCue | None
    is_given: bool


class Observer:
    """Observes frames in order. With a `follower`, it finds the people in every one."""

    def __init__(self, follower: PersonFollower | None) -> None:
        self._follower = follower
        self._shape: tuple[int, ...] = ()

    def observe(self, frame: Pixels, person: Mask | Floats | None) -> Observation:
        frame = as_frame(frame, "frame")
        small = shrink(frame, working_ratios(frame.shape[1], frame.shape[0])[0])
        cue = None if person is None else _own_segmentation(person, frame, small)
        is_new = frame.shape != self._shape
        if is_new:
            self._shape = frame.shape
            self._shots = ShotDetector()
        is_cut = self._shots.update(small) is Transition.CUT
        if is_new or is_cut:
            self._history = History()
            if self._follower:
                self._follower.reset()
        self._history.add(small)
        if cue is None and self._follower:
            cue = follow(self._follower, frame, small)
        motion = self._history.motion()
        return Observation(frame, small, is_cut, find_bars(small), motion, cue, person is not None)


def follow(follower: PersonFollower, frame: Pixels, small: Pixels) -> PersonCue:
    """The follower's answer for its next frame."""
    probability = follower.update(frame, small)
    return PersonCue(probability, freshness(follower.mismatch))


def _own_segmentation(person: Mask | Floats, frame: Pixels, small: Pixels) -> PersonCue:
    probability = as_probability(person, "person")
    if probability.shape != frame.shape[:2]:
        raise UsageError(f"`person` is {probability.shape}, but the frame is {frame.shape[:2]}.")
    shrunk = cv2.resize(probability, small.shape[1::-1], interpolation=cv2.INTER_AREA)
    # The network expects a segmenter's soft outline.
    return PersonCue(cv2.GaussianBlur(shrunk, (0, 0), 1), FRESH)
