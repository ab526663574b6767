"""What every kind of footage has in common."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from figureground._core.types import Pixels


class Frame(NamedTuple):
    """A picture, the seconds from the clip's first frame to it, and the seconds that it stays."""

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
    is_still: bool = False
    seeks: bool = False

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
