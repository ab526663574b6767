"""Saving arrays one at a time, through the encoders that the commands use."""

import threading
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from fractions import Fraction
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from figureground._core.checks import as_image
from figureground._core.errors import TruncatedError, UsageError
from figureground._core.files import real
from figureground._core.threads import Conveyor, thread_budget
from figureground._core.types import PathLike, Pixels
from figureground.media.clip import Clip, Frame
from figureground.media.excerpt import Excerpt
from figureground.media.formats import MOVING_SUFFIXES, TRANSPARENT_SUFFIXES
from figureground.media.opening import open_clip
from figureground.media.rates import Rate, as_rate
from figureground.media.sequence_writer import PngSequence
from figureground.media.sound import Sound
from figureground.media.writing import write_footage

_USUAL_RATE = 25  # as for a folder of frames
_WAITING = 2  # frames between the caller and the encoder


def open_writer(
    path: PathLike,
    *,
    like: Clip | Excerpt | PathLike | None = None,
    rate: Rate | None = None,
    sound: bool | None = None,
    overwrite: bool = False,
    threads: int | None = None,
) -> Writer:
    """Save arrays as a video, an animation or numbered PNG files, whole or not at all.

    Parameters
    ----------
    path
        Its extension picks the format: .webm, .mov, .mkv, .mp4, .png, .webp, .apng or .gif.
    like
        The footage, or the `Excerpt` of it, that the arrays stem from. Each takes the time of the
        frame with its number, and the result has the sound and timecode. Sizes need not match.
    rate
        A constant frame rate, such as 25 or "30000/1001". With `like`, frames are dropped or
        repeated to keep it. Without, it is the rate of the arrays, by default 25.
    sound
        Whether to keep the sound; by default all but gray frames do, since those are masks.
    overwrite
        Replace an existing file. The footage of `like` is never replaced.
    threads
        Cores for the encoder; by default all.

    Returns
    -------
    Writer
        Use it in a `with` block. The file appears when that ends, unless it ends in an error.

    Examples
    --------
    >>> part = Excerpt(open_clip("walk.mp4"), start=2, end=2.2)
    >>> with open_writer("mirrored.mp4", like=part) as out:
    ...     for frame in part:
    ...         out.write(frame[:, ::-1])
    >>> open_clip("mirrored.mp4")
    <Clip 'mirrored.mp4': 960x540, 30 frames a second, 0.2 s>
    """
    path = Path(path)
    if path.suffix.lower() not in MOVING_SUFFIXES:
        raise UsageError(
            f"{path}: is not a format for footage; end it in {', '.join(MOVING_SUFFIXES)}."
        )
    constant = None if rate is None else as_rate(rate)
    source = like if like is None or isinstance(like, Excerpt) else Excerpt(open_clip(like))
    if source and source.most:
        raise UsageError("`like` must have all its frames; leave out `most`.")
    place = PngSequence.named(path) if path.suffix.lower() == ".png" else path
    _check_place(place, source.clip.path if source else None, overwrite)
    if source is None or source.clip.is_still:
        source = Excerpt(_Blank(path, constant or Fraction(_USUAL_RATE)))
    return Writer(place, source, constant, sound, thread_budget(threads))


class Writer:
    """What `open_writer` returns. It encodes on a thread of its own.

    Attributes
    ----------
    path
        The file, or the folder of a sequence.
    """

    def __init__(
        self,
        place: Path | PngSequence,
        source: Excerpt,
        rate: Fraction | None,
        sound: bool | None,
        threads: int,
    ) -> None:
        self.path = place if isinstance(place, Path) else place.folder
        self._place = place
        self._source = source
        self._rate = rate
        self._sound = sound
        self._threads = threads
        self._shape: tuple[int, ...] | None = None
        self._is_open = True
        self._failure: BaseException | None = None
        self._waiting: Conveyor[Pixels | _Abandoned | None] = Conveyor(_WAITING)
        self._encoder = threading.Thread(target=self._encode, daemon=True)

    def write(self, pixels: ArrayLike) -> None:
        """Add the next frame.

        Parameters
        ----------
        pixels
            Gray (H, W), RGB (H, W, 3) or RGBA (H, W, 4) with straight colour: uint8, bool, or
            floats from 0 to 1. All frames must have one shape.
        """
        # A copy, since the caller may fill its array again while this one waits.
        frame = np.array(as_image(pixels, "pixels"), order="C")
        if not self._is_open:
            raise UsageError(f"{self.path}: its writer is closed; open another.")
        if self._shape is None:
            self._begin(frame.shape)
        if frame.shape != self._shape:
            raise UsageError(
                f"{self.path}: `pixels` is {frame.shape}, but the first frame was {self._shape}; "
                "give all one shape."
            )
        self._waiting.put(frame)
        if self._failure:
            raise self._failure

    def close(self) -> None:
        """Finish the file and put it in its place, as the end of a `with` block does."""
        if not self._is_open:
            return
        self._end(None)
        if self._failure:
            raise self._failure
        if self._shape is None:
            raise UsageError(f"{self.path}: was given no frame; call `write` at least once.")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is None:
            self.close()
        else:
            self._end(_Abandoned())

    def _begin(self, shape: tuple[int, ...]) -> None:
        suffix = self._place.suffix.lower() if isinstance(self._place, Path) else ".png"
        if shape[2:] == (4,) and suffix not in TRANSPARENT_SUFFIXES:
            raise UsageError(
                f"{self.path}: {suffix} cannot hold transparency; write RGB, or use "
                f"{', '.join(TRANSPARENT_SUFFIXES)}."
            )
        self._shape = shape
        if self._sound is None:
            self._sound = len(shape) == 3
        self._encoder.start()

    def _end(self, last: _Abandoned | None) -> None:
        self._is_open = False
        if self._encoder.is_alive():
            self._waiting.put(last)
            self._encoder.join()

    def _encode(self) -> None:
        try:
            with closing(_timing(self._source)) as timing:
                write_footage(
                    self._place,
                    self._frames(timing),
                    self._source.clip,
                    sound=Sound.WITH_PICTURE if self._sound else Sound.NONE,
                    threads=self._threads,
                    rate=self._rate,
                )
        except BaseException as error:
            self._failure = error
        finally:
            self._waiting.abandon()

    def _frames(self, timing: Iterator[tuple[Fraction, Fraction]]) -> Iterator[Frame]:
        while (entry := self._waiting.get()) is not None:
            if isinstance(entry, _Abandoned):
                raise entry
            yield Frame(entry, *next(timing))


class _Abandoned(Exception):
    """Raised inside the encoder, which then removes what it had written."""


class _Blank(Clip):
    """A source that has only a rate."""

    def __init__(self, path: Path, rate: Fraction) -> None:
        self.path = path
        self.rate = rate
        self.time_base = 1 / rate
        self.duration = None

    def timed(
        self, start: float = 0, end: float | None = None, *, alpha: bool = False, gap: float = 0
    ) -> Generator[Frame]:
        yield from ()


def _timing(source: Excerpt) -> Generator[tuple[Fraction, Fraction]]:
    """The time and duration of each frame, and after the last, of more at the clip's rate."""
    due = Fraction(source.start)
    with closing(source.clip.timed(source.start, source.end)) as frames, suppress(TruncatedError):
        for _, time, duration in frames:
            yield time, duration
            due = time + duration
    while True:
        yield due, 1 / source.clip.rate
        due += 1 / source.clip.rate


def _check_place(place: Path | PngSequence, source: Path | None, overwrite: bool) -> None:
    path = place if isinstance(place, Path) else place.folder
    if path.exists() and path.is_dir() == isinstance(place, Path):
        kind = "folder" if path.is_dir() else "file"
        raise UsageError(f"{path}: is a {kind} already; choose another name.")
    replaced = place.existing() if isinstance(place, PngSequence) else [path] * path.exists()
    if source and (real(path) == real(source) or any(map(source.samefile, replaced))):
        raise UsageError(f"{path}: would overwrite the input {source}; rename it.")
    if replaced and not overwrite:
        raise UsageError(f"{path}: already exists; pass `overwrite` to replace it.")
