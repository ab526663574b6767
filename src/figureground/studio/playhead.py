"""Reading the frames of a clip in any order."""

import math
from collections.abc import Generator
from contextlib import closing, suppress
from pathlib import Path

from figureground._core.errors import TruncatedError
from figureground._core.types import Pixels
from figureground.media import Clip, Excerpt, Frame, open_clip
from figureground.media.excerpt import no_frames_error

TIME_DIGITS = 4  # decimals of the times that the page knows frames by
_SLACK = 0.0004  # seconds: more than that rounding, and less than any two frames are apart
_WORTH_SEEKING = 1  # seconds; a shorter way forward is quicker to decode through


class Playhead:
    """A place in a clip. It trusts neither the stated length nor the frame rate.

    Attributes
    ----------
    upcoming
        The frame after the one last given, or None if that was the last.
    """

    def __init__(self, clip: Clip, *, alpha: bool = False) -> None:
        self._clip = clip
        self._alpha = alpha
        self._frames = self._frames_from(0)
        self._shown: Frame | None = None
        self.upcoming: Frame | None = None

    def go_to(self, time: float) -> Frame:
        """The frame that is on the screen at `time`; past the end, the last."""
        shown = self._shown
        if shown is None or not -_SLACK <= time - shown.time <= _WORTH_SEEKING:
            shown = self._seek(time)
        while self.upcoming and self.upcoming.time <= time + _SLACK:
            shown = self.upcoming
            self.upcoming = next(self._frames, None)
        self._shown = shown
        return shown

    def close(self) -> None:
        self._frames.close()
        self._shown = None

    def _seek(self, time: float) -> Frame:
        """A frame at or before `time`, which is sought ever farther back."""
        latest = min(time, self._clip.duration or math.inf)
        back = float(1 / self._clip.rate)
        while True:
            start = max(latest - back, 0) if latest < math.inf else 0
            self.close()
            self._frames = self._frames_from(start)
            frame = next(self._frames, None)
            if frame and (frame.time <= time + _SLACK or start == 0):
                self.upcoming = next(self._frames, None)
                return frame
            if start == 0:
                raise no_frames_error(Excerpt(self._clip))
            back *= 4

    def _frames_from(self, start: float) -> Generator[Frame]:
        frames = self._clip.timed(start, alpha=self._alpha)
        with closing(frames), suppress(TruncatedError):  # the export tells of that
            yield from frames


class Loop:
    """A picture, or a video that starts over when it ends, at any moment of the result."""

    def __init__(self, path: Path) -> None:
        self.path = path
        clip = open_clip(path)
        self._playhead = Playhead(clip)
        last = self._playhead.go_to(math.inf)
        self._seconds = float(last.time + last.duration)

    def at(self, time: float) -> Pixels:
        # Slightly later, as in the export, so that a frame is not missed through rounding.
        return self._playhead.go_to(max(time + 0.0006, 0) % self._seconds).pixels

    def close(self) -> None:
        self._playhead.close()


def time_of(frame: Frame) -> float:
    """The time by which the page knows a frame."""
    return round(float(frame.time), TIME_DIGITS)
