"""Following people: where the network looks in each frame, and what becomes of its finds."""

from figureground._core.types import Box, Mask, Pixels
from figureground.vision.association import MOSTLY, Track, Tracks
from figureground.vision.boxes import area, shared_area, union
from figureground.vision.motion import MotionDetector, moves, moving_boxes
from figureground.vision.people.model import PersonModel
from figureground.vision.people.regions import TINY
from figureground.vision.people.windows import detect, whole_frame, windows_around
from figureground.vision.shots import ShotDetector, Transition

# Seconds, chosen by hand.
_SEARCH_EVERY = 0.2  # at people who keep still, and at motion that is no known person's
_WHOLE_FRAME_EVERY = 4.0  # for someone who was missed and keeps still


class PersonTracker:
    """Follows people through frames that are `interval` seconds apart."""

    def __init__(self, model: PersonModel, interval: float) -> None:
        self.tracks = Tracks(smallest_still=TINY, remembers=True)
        self._model = model
        self._interval = interval
        self._shots = ShotDetector()
        self._frames = 0
        self._begin_shot()

    def update(self, frame: Pixels, *, is_last: bool = False) -> list[Track]:
        """The tracks that are seen in this frame, confirmed or not."""
        if self._shots.update(frame) is Transition.CUT:
            self.tracks.end_shot()
            self._begin_shot()
        now = self._frames * self._interval
        boxes = self._boxes_to_look_at(frame, self._motion.update(frame), now, is_last)
        windows = windows_around(boxes, frame.shape)
        found = [person for window in windows for person in detect(self._model, frame, window)]
        self._frames += 1
        return self.tracks.update(frame, found, now)

    def _begin_shot(self) -> None:
        self._motion = MotionDetector(self._interval)
        self._shot_began = self._frames

    def _is_due(self, period: float) -> bool:
        return (self._frames - self._shot_began) % max(1, round(period / self._interval)) == 0

    def _boxes_to_look_at(
        self, frame: Pixels, moving: Mask, now: float, is_last: bool
    ) -> list[Box]:
        known = [track.predicted_box(now) for track in self.tracks.current]
        others = []
        if self._is_due(_WHOLE_FRAME_EVERY):
            others += [one.box for one in detect(self._model, frame, whole_frame(frame.shape))]
        elif not (is_last or self._is_due(_SEARCH_EVERY)):
            return [box for box in known if moves(box, moving, frame.shape)]
        others += moving_boxes(moving, frame.shape)
        return known + [
            _with_owner(box, known)
            for box in others
            if all(shared_area(box, one) < MOSTLY * area(box) for one in known)
        ]


def _with_owner(box: Box, known: list[Box]) -> Box:
    """Motion that reaches into someone is likely their arm, which needs no costly zoom."""
    return union([box, *(one for one in known if shared_area(box, one))])
