"""Frame rates as people write them, and frames put on an even clock."""

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction

from figureground._core.errors import UsageError
from figureground.media.clip import Frame

type Rate = float | str | Fraction

_NTSC_RATES = [Fraction(1000 * whole, 1001) for whole in (24, 30, 48, 60, 120)]
_NTSC_SLACK = 0.005  # 23.98 is as common a name as 23.976
_SLOWEST = 0.01
_FASTEST = 1000  # Matroska counts in milliseconds


def as_rate(rate: Rate) -> Fraction:
    """Frames a second, from a number or text such as "30000/1001", which 29.97 also means."""
    try:
        exact = Fraction(str(rate)).limit_denominator(1001)
    except ValueError, ZeroDivisionError:
        exact = Fraction(0)
    if not _SLOWEST <= exact <= _FASTEST:
        raise UsageError(
            f"`rate` must be from {_SLOWEST} to {_FASTEST} frames a second, such as 25, 29.97 or "
            f"30000/1001, not {rate}."
        )
    return next((ntsc for ntsc in _NTSC_RATES if abs(ntsc - exact) < _NTSC_SLACK), exact)


def at_rate(frames: Iterable[Frame], rate: Fraction) -> Iterator[Frame]:
    """Frames dropped or repeated to come `rate` times a second, as by FFmpeg's `fps` filter."""
    for frame, ticks in on_clock(frames, 1 / rate):
        for tick in range(ticks):
            yield Frame(frame.pixels, frame.time + tick / rate, 1 / rate)


def on_clock(
    frames: Iterable[Frame], tick: Fraction, fewest: int = 1
) -> Iterator[tuple[Frame, int]]:
    """Each frame, moved to the nearest tick from the first, with the ticks that it stays.

    A frame that would stay for less than `fewest` ticks gives its place to the next.
    """
    frames = iter(frames)
    held = next(frames, None)
    if held is None:
        return
    zero = held.time
    begins = 0

    def nearest(time: Fraction) -> int:
        # `round` takes halves to the even side, which would drop frames in pairs.
        return math.floor((time - zero) / tick + Fraction(1, 2))

    def lasting(frame: Frame, ticks: int) -> tuple[Frame, int]:
        return Frame(frame.pixels, zero + begins * tick, ticks * tick), ticks

    for frame in frames:
        if (ticks := nearest(frame.time) - begins) >= fewest:
            yield lasting(held, ticks)
            begins += ticks
        held = frame
    ticks = nearest(held.time + held.duration) - begins
    if ticks > 0 or begins == 0:
        yield lasting(held, max(ticks, fewest))
