"""What every kind of footage has in common."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator, Sequence
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from figureground._core.types import Pixels

_LONGEST_DROPOUT = 10  # seconds; FFmpeg takes a longer one in a stream for a discontinuity too
_LONGEST_PAUSE = 3600  # seconds, in a file with an index

Span = tuple[float, float]  # a start and an end, in seconds


class Frame(NamedTuple):
    """A picture of a clip, with its timing.

    Attributes
    ----------
    pixels
        uint8 (H, W, 3), or (H, W, 4) if read with alpha.
    time, duration
        The seconds from the clip's first frame to this one, and the seconds that it stays.
    """

    pixels: Pixels
    time: Fraction
    duration: Fraction


class Clip(ABC):
    """Footage that can be read any number of times. Iterating gives RGB uint8 (H, W, 3) frames.

    Attributes
    ----------
    width, height
        The size of every frame, as displayed.
    rate
        Nominal frames a second. Real footage varies: `timed` has each frame's own time.
    duration
        Seconds, as the file claims, or None where it does not say.
    time_base
        The tick of which the file's timestamps are multiples, in seconds.
    origin
        The first frame's time on the file's own clock, which its sound shares.
    audio_tracks
        The stream numbers of the file's sound tracks.
    timecode
        That of the first frame, such as "01:00:00:00", or None if the file has none.
    has_alpha
        Whether it may have transparent parts. Unless they are read with alpha, they are black.
    is_still
        Whether this is a single photo.
    seeks
        Whether a late `start` is reached without decoding all that comes before it.
    """

    path: Path
    width: int
    height: int
    rate: Fraction
    duration: float | None
    time_base: Fraction
    origin: Fraction = Fraction(0)
    audio_tracks: tuple[int, ...] = ()
    timecode: str | None = None
    has_alpha: bool = False
    is_still: bool = False
    seeks: bool = False
    splices: Sequence[tuple[Span, Fraction]] = ()  # of a reel: each span, and how far it is moved

    def __fspath__(self) -> str:
        return str(self.path)

    def __repr__(self) -> str:
        length = "" if self.duration is None else f", {self.duration:.1f} s"
        size = f"{self.width}x{self.height}"
        return f"<Clip {str(self.path)!r}: {size}, {float(self.rate):g} frames a second{length}>"

    def __iter__(self) -> Iterator[Pixels]:
        return (frame.pixels for frame in self.timed())

    @abstractmethod
    def timed(
        self, start: float = 0, end: float | None = None, *, alpha: bool = False, gap: float = 0
    ) -> Generator[Frame]:
        """The frames with `start` <= time < `end`, as RGBA if `alpha`.

        With a `gap`, frames less than that many seconds after the last one given are passed over.

        Raises `TruncatedError`, after the last readable frame, if the footage is incomplete.
        """


def reached(time: Fraction, mark: float | None) -> bool:
    """Whether `time` is at or past `mark`, allowing for a mark typed to the millisecond."""
    return mark is not None and time >= mark - 0.0005


def is_break(clip: Clip, jump: Fraction | float) -> bool:
    """Whether a jump of the file's clock, in seconds, is where two recordings were joined.

    In a file with an index, a long pause is meant: a slide show, or a screen that holds still.
    """
    return jump < -1 or jump > (_LONGEST_PAUSE if clip.seeks else _LONGEST_DROPOUT)
