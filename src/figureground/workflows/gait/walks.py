"""The walks in a video, a video of masks, a folder of silhouettes or an energy image."""

import os
from array import array
from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from figureground._core.errors import InputError, TruncatedError, UsageError
from figureground._core.threads import opencv_threads, queue_depth, run_ahead
from figureground._core.times import Time
from figureground._core.types import Mask, PathLike, Pixels
from figureground.background import ChangeModel, Subtractor, estimate_plate
from figureground.background.model.sizes import working_ratio
from figureground.gait import Walk, find_walks
from figureground.media import Excerpt, open_clip
from figureground.media.excerpt import no_frames_error
from figureground.vision import PersonModel
from figureground.vision.colour import has_colour
from figureground.vision.resample import shrink

_OPENING_FRAMES = 450  # are held at the working size, 300 MB at most, so as to be decoded once
# Chosen by hand.
_PLATE_FRAMES = 24  # of those, about so many make the plate
_DARK = 32  # levels; most of an energy image is darker
_LEAST_PLAIN = 0.6  # of a mask's pixels are black or white
_MOST_GRAY = 0.3  # of the figure's area is gray, from compression


class ClipWalks(NamedTuple):
    """The walks in a clip, and what places them in it."""

    path: Path
    walks: list[Walk]
    rate: float
    times: np.ndarray  # the seconds of each frame that was read
    width: int
    ratio: int  # the clip's pixels to one of the walks'

    def by_walker(self) -> dict[int, list[Walk]]:
        """Each walker's walks, in order of appearance."""
        own: dict[int, list[Walk]] = {}
        for walk in self.walks:
            own.setdefault(walk.walker, []).append(walk)
        return own

    def span(self, walks: list[Walk]) -> tuple[float, float]:
        """The seconds at which some of the walks begin and end."""
        return float(self.times[walks[0].first]), float(self.times[walks[-1].last])

    def pace(self, walks: list[Walk]) -> tuple[float, float]:
        """The gait cycles in some of the walks, and their steps a minute."""
        cycles = sum(walk.cycles for walk in walks)
        return cycles, sum(walk.cycles * walk.cadence(self.rate) for walk in walks) / max(cycles, 1)


def read_walks(
    source: PathLike, *, start: Time = 0, end: Time | None = None, fps: float, threads: int
) -> ClipWalks:
    """The walks between `start` and `end`; their frames are counted from `start`."""
    clip = open_clip(source, fps=fps, threads=threads)
    excerpt = Excerpt.between(clip, start, end)
    times = array("d")
    ratio = 1

    def pictures() -> Generator[Pixels]:
        with closing(clip.timed(excerpt.start, excerpt.end)) as frames:
            for frame in frames:
                times.append(float(frame.time))
                yield frame.pixels
        if not times:
            raise no_frames_error(excerpt)

    try:
        with opencv_threads(1), closing(run_ahead(pictures(), queue_depth(threads))) as frames:
            if clip.is_still:
                walks = [_ready_made(next(frames))]
            elif _holds_masks(excerpt):
                walks = find_walks(frame[..., 0] for frame in frames)
            else:
                ratio = working_ratio((clip.height, clip.width))
                walks = find_walks(_subtract(frames, ratio, threads))
    except TruncatedError:
        raise
    except InputError as error:
        raise type(error)(f"{clip.path}: {error}") from error
    return ClipWalks(clip.path, walks, float(clip.rate), np.array(times), clip.width, ratio)


def check_is_path(source: object, alternative: str) -> None:
    if not isinstance(source, str | os.PathLike):
        raise UsageError(f"`source` must be a path; {alternative}.")


def _ready_made(image: Pixels) -> Walk:
    if has_colour(image) or np.median(image) > _DARK or _is_mask(image):
        raise InputError("is one frame, not an energy image; give a video or a folder of frames.")
    return Walk.from_energy(image)


def _is_mask(image: Pixels) -> bool:
    """Whether all is black or white, but for what compression leaves along outlines."""
    levels = image[..., 1]
    gray = np.count_nonzero((levels > 64) & (levels < 192))
    white = np.count_nonzero(levels >= 192)
    is_plain = np.count_nonzero((levels < 8) | (levels > 247)) > _LEAST_PLAIN * levels.size
    is_sharp = gray <= _MOST_GRAY * min(white, levels.size - white) + 8
    return bool(is_plain and is_sharp) and not has_colour(image)


def _holds_masks(excerpt: Excerpt) -> bool:
    with closing(excerpt.clip.timed(excerpt.start, excerpt.start + 3, gap=0.4)) as frames:
        return all(_is_mask(frame.pixels) for frame in frames)


def _subtract(frames: Iterator[Pixels], ratio: int, threads: int) -> Iterator[Mask]:
    small = (shrink(frame, ratio) for frame in frames)
    opening = list(islice(small, _OPENING_FRAMES))
    model = ChangeModel()
    sample = opening[:: 1 + len(opening) // _PLATE_FRAMES]
    people = PersonModel(threads=threads)
    plate = estimate_plate(sample, model=model, people=people, threads=threads)
    subtractor = Subtractor(plate, model=model, people=people)

    def masks() -> Iterator[Mask]:
        while opening:
            yield subtractor.update(opening.pop(0))
        yield from map(subtractor.update, small)

    return run_ahead(masks(), queue_depth(threads))
