"""Stretches of a clip, one after another."""

import math
from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from fractions import Fraction
from itertools import accumulate

from figureground.media.clip import Clip, Frame, Span, reached

_WORTH_SEEKING = 3  # seconds; less is quicker to decode through


def merged(spans: Iterable[Span], gap: float = 0) -> list[Span]:
    """In order, with those joined that overlap or are at most `gap` apart."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start - joined[-1][1] <= gap:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def frames_in(clip: Clip, spans: Sequence[Span], gap: float = 0) -> Generator[tuple[int, Frame]]:
    """The frames in `spans`, which are `merged`, with each one's index; `gap` as in `timed`."""
    index = 0
    # A file that cannot seek would be read from its start for each.
    for start, end in merged(spans, _WORTH_SEEKING if clip.seeks else math.inf):
        with closing(clip.timed(start, end, gap=gap)) as frames:
            for frame in frames:
                while reached(frame.time, spans[index][1]):
                    index += 1
                if reached(frame.time, spans[index][0]):
                    yield index, frame


class Reel(Clip):
    """The `spans` of a clip without what lies between them, in picture and in sound."""

    def __init__(self, clip: Clip, spans: Sequence[Span]) -> None:
        for name in "path", "width", "height", "rate", "time_base", "origin", "audio_tracks":
            setattr(self, name, getattr(clip, name))
        self._clip = clip
        self._spans = spans
        *places, self.duration = accumulate((end - start for start, end in spans), initial=0.0)
        self.splices = [
            (span, Fraction(place - span[0])) for span, place in zip(spans, places, strict=True)
        ]

    def timed(
        self, start: float = 0, end: float | None = None, *, alpha: bool = False, gap: float = 0
    ) -> Generator[Frame]:
        """It is only ever read whole."""
        with closing(frames_in(self._clip, self._spans)) as frames:
            for index, frame in frames:
                yield frame._replace(time=frame.time + self.splices[index][1])
