"""Part of a clip, for methods that read their frames more than once."""

import math
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass

from figureground._core.errors import TruncatedError, UsageError
from figureground._core.times import Time, as_seconds
from figureground._core.types import Pixels
from figureground.media.clip import Clip, Frame

_WORTH_SEEKING = 10  # seconds; less is quicker to decode through


@dataclass(frozen=True)
class Excerpt:
    """Part of a clip, whose frames can be read any number of times.

    Iterating it ends quietly where the footage is cut short.

    Parameters
    ----------
    clip
        From `open_clip`.
    start, end
        Seconds from the first frame.
    most
        Give only about so many frames, evenly spaced.

    Examples
    --------
    >>> len(list(Excerpt(open_clip("walk.mp4"), 1, 2, most=5)))
    5
    """

    clip: Clip
    start: float = 0
    end: float | None = None
    most: int | None = None

    def __post_init__(self) -> None:
        if not (0 <= self.start < (math.inf if self.end is None else self.end)):
            raise UsageError(f"`start` ({self.start:g}) must be 0 or more, and before `end`.")

    @classmethod
    def between(cls, clip: Clip, start: Time, end: Time | None) -> Excerpt:
        """The same for times that may be text, such as "1:30", or timedeltas."""
        return cls(clip, as_seconds(start), None if end is None else as_seconds(end))

    @property
    def span(self) -> float:
        """Seconds, or infinity if the file does not say."""
        return min(self.clip.duration or math.inf, self.end or math.inf) - self.start

    def __iter__(self) -> Iterator[Pixels]:
        gap = self.span / self.most if self.most and 0 < self.span < math.inf else 0
        leaps = self.clip.seeks and gap > _WORTH_SEEKING
        start = self.start
        count = 0
        while start < self.start + self.span or not count:
            with (
                closing(self.clip.timed(start, self.end, gap=gap)) as frames,
                suppress(TruncatedError),
            ):
                for frame in frames:
                    count += 1
                    yield frame.pixels
                    if leaps:
                        break
            if not count:
                raise no_frames_error(self)
            start += gap if leaps else math.inf


def share_done(excerpt: Excerpt, frame: Frame) -> float | None:
    """How much of the excerpt ends with `frame`, if that is known."""
    done = float(frame.time + frame.duration) - excerpt.start
    return min(done / excerpt.span, 1) if 0 < excerpt.span < math.inf else None


def no_frames_error(excerpt: Excerpt) -> UsageError:
    until = "" if excerpt.end is None else f" to {excerpt.end:g} s"
    return UsageError(
        f"{excerpt.clip.path}: has no readable frame from {excerpt.start:g} s{until}; "
        "check `start` and `end`."
    )
