"""Writing a job's frames, with progress, and keeping them if the footage ends early."""

import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from figureground._core.errors import TruncatedError
from figureground._core.types import Progress
from figureground.files.targets import Target
from figureground.media import Excerpt, Frame
from figureground.media.sound import Sound
from figureground.workflows.frames.transparency import originals_of, within


@dataclass(frozen=True)
class Report:
    """What a job wrote: the file or folder, its frames, and the seconds that it took."""

    output: Path
    frames: int
    seconds: float


def queue_depth(threads: int) -> int:
    """Frames that may wait between one stage and the next."""
    return 2 if threads > 1 else 0


def keeps_sound(sound: bool | None, *, is_mask: bool) -> bool:
    """A mask seems to make people anonymous, so it has their voices only if that is asked for."""
    return not is_mask if sound is None else sound


def write_frames(
    target: Target,
    frames: Generator[Frame],
    excerpt: Excerpt,
    threads: int,
    progress: Progress | None,
    began: float,
    finish: Callable[[], None] = lambda: None,
    *,
    has_sound: bool,
) -> Report:
    """Write `frames`, which stem from `excerpt`, then call `finish`. `began` is a perf_counter."""
    count, cut_short = 0, None
    originals = originals_of(excerpt)

    def counted() -> Iterator[Frame]:
        nonlocal count, cut_short
        try:
            for frame in frames:
                is_mask = frame.pixels.ndim == 2
                yield (
                    frame._replace(pixels=within(frame.pixels, next(originals)))
                    if is_mask
                    else frame
                )
                count += 1
                if progress:
                    progress(count, excerpt.share_done(frame))
        except TruncatedError as error:
            cut_short = error
        if not count:
            raise excerpt.emptiness()

    with closing(frames), closing(originals):
        sound = Sound.ALL if excerpt.end is None else Sound.WITH_PICTURE
        target.write(
            counted(), excerpt.clip, sound=sound if has_sound else Sound.NONE, threads=threads
        )
    finish()
    if cut_short:
        raise TruncatedError(f"{cut_short} The {count} frames that it had are in {target.path}.")
    return Report(target.path, count, time.perf_counter() - began)
