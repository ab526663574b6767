"""Part of a clip, for methods that read their frames more than once."""

import math
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass

from figureground._core.errors import TruncatedError, UsageError
from figureground._core.types import Pixels
from figureground.media.clip import Clip, Frame

_WORTH_SEEKING = 10  # seconds; less is quicker to decode through


@dataclass(frozen=True)
class Excerpt:
    """The frames of `clip` from `start` to `end`; with `most`, about that many, evenly spaced.

    Iterating it ends quietly where the footage is cut short.
    """

    clip: Clip
    start: float = 0
    end: float | None = None
    most: int | None = None

    def __post_init__(self) -> None:
        if not (0 <= self.start < (math.inf if self.end is None else self.end)):
            raise UsageError(f"--start ({self.start:g}) must be 0 or more, and before --end.")

    @property
    def span(self) -> float:
        """Seconds, or infinity if the file does not say."""
        return min(self.clip.duration or math.inf, self.end or math.inf) - self.start

    def share_done(self, frame: Frame) -> float | None:
        """How much of the excerpt ends with `frame`, if that is known."""
        done = float(frame.time + frame.duration) - self.start
        return min(done / self.span, 1) if 0 < self.span < math.inf else None

    def emptiness(self) -> UsageError:
        """The error for an excerpt without frames."""
        span = f"from {self.start:g} s" + ("" if self.end is None else f" to {self.end:g} s")
        return UsageError(
            f"{self.clip.path}: has no readable frame {span}; check --start and --end."
        )

    def __iter__(self) -> Iterator[Pixels]:
        gap = self.span / self.most if self.most and 0 < self.span < math.inf else 0
        count, start, leaps = 0, self.start, self.clip.seeks and gap > _WORTH_SEEKING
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
                raise self.emptiness()
            start += gap if leaps else math.inf
