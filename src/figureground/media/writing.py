"""Choosing the encoder for a path."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path

from figureground.media.animation import write_animation
from figureground.media.clip import Clip, Frame
from figureground.media.formats import ANIMATION_SUFFIXES
from figureground.media.images import is_image, write_image
from figureground.media.rates import at_rate
from figureground.media.sequence_writer import PngSequence, write_sequence
from figureground.media.sound import Sound
from figureground.media.video_writer import write_stream, write_video


def write_footage(
    place: Path | PngSequence,
    frames: Iterable[Frame],
    source: Clip,
    *,
    sound: Sound,
    threads: int,
    rate: Fraction | None = None,
) -> int:
    """Write one or more frames of `source`, whole or not at all, and say how many the result has.

    With a `rate`, frames are dropped or repeated to keep it.
    """
    if isinstance(place, Path) and _is_picture(place, source):
        (frame,) = frames
        write_image(place, frame.pixels)
        return 1
    counted = _Counted(frames, rate)
    if isinstance(place, PngSequence):
        write_sequence(place, counted, source, sound=sound, threads=threads)
    elif place.suffix.lower() in ANIMATION_SUFFIXES:
        return write_animation(place, counted, threads=threads)
    else:
        write_video(place, counted, source, sound=sound, threads=threads, rate=rate)
    return counted.count


def pipe_footage(
    format: str | None,
    frames: Iterable[Frame],
    source: Clip,
    *,
    sound: Sound,
    threads: int,
    rate: Fraction | None = None,
) -> int:
    """The same to standard output, until the frames end or its reader leaves."""
    counted = _Counted(frames, rate)
    write_stream(format, counted, source, sound=sound, threads=threads, rate=rate)
    return counted.count


def _is_picture(path: Path, source: Clip) -> bool:
    """WebP is a picture for a photo, and an animation for footage."""
    return is_image(path) and (source.is_still or path.suffix.lower() not in ANIMATION_SUFFIXES)


class _Counted:
    """The frames to write, and how many have been taken."""

    def __init__(self, frames: Iterable[Frame], rate: Fraction | None) -> None:
        self._frames = at_rate(frames, rate) if rate else frames
        self.count = 0

    def __iter__(self) -> Iterator[Frame]:
        for frame in self._frames:
            yield frame
            self.count += 1
