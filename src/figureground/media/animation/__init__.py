"""Animated WebP, APNG and GIF, which loop and have no sound.

Pillow encodes each frame as a still, and a module for each format frames it. Pillow's own
animation writers hold every frame in memory. FFmpeg's WebP writer does too, or else blends each
frame over the last, so that a subject leaves a trail, and its APNG writer loses the last delay.
"""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import BinaryIO, NamedTuple

from figureground._core.errors import OutputError
from figureground._core.files import staged
from figureground._core.threads import map_ahead
from figureground._core.types import Pixels
from figureground.media.animation import apng, gif, webp
from figureground.media.clip import Frame
from figureground.media.rates import on_clock

_SHORTEST_DELAY = Fraction(11, 1000)  # browsers stretch one of 10 ms or less to 100 ms
_MOST_TICKS = 60_000  # GIF and APNG keep a delay in 16 bits


class _Format(NamedTuple):
    tick: Fraction  # seconds
    longest_side: int
    encode: Callable[[Pixels, int], bytes]  # a frame, and the ticks that it stays
    assemble: Callable[[BinaryIO, Pixels, Iterable[bytes]], None]  # with the first frame


_FORMATS = {
    ".webp": _Format(webp.TICK, 2**14 - 1, webp.encode, webp.assemble),
    ".apng": _Format(apng.TICK, 2**31 - 1, apng.encode, apng.assemble),
    ".gif": _Format(gif.TICK, 2**16 - 1, gif.encode, gif.assemble),
}


def write_animation(path: Path, frames: Iterable[Frame], *, threads: int) -> int:
    """Write one or more frames, whole or not at all, and say how many the file has."""
    spec = _FORMATS[path.suffix.lower()]
    frames = iter(frames)
    count = 0

    def delayed(frames: Iterable[Frame]) -> Iterator[tuple[Pixels, int]]:
        nonlocal count
        fewest = -(-_SHORTEST_DELAY // spec.tick)
        for frame, ticks in on_clock(frames, spec.tick, fewest):
            repeats = -(-ticks // _MOST_TICKS)
            count += repeats
            yield from [(frame.pixels, ticks // repeats)] * repeats

    with staged(path) as draft, draft.open("wb") as file:
        first = next(frames)
        if max(first.pixels.shape[:2]) > spec.longest_side:
            raise OutputError(
                f"{path}: {path.suffix} holds at most {spec.longest_side} pixels a side; "
                "scale it down, or use .png."
            )
        stills = delayed(chain([first], frames))
        encoded = map_ahead(lambda still: spec.encode(*still), stills, threads)
        try:
            spec.assemble(file, first.pixels, encoded)
        except OverflowError as error:
            raise OutputError(
                f"{path}: is over the 4 GB that {path.suffix} can hold; use .webm."
            ) from error
    return count
