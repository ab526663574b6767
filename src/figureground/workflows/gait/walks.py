"""The walks in a video, a video of masks, a folder of silhouettes or an energy image."""

from collections.abc import Iterator
from contextlib import closing
from itertools import islice

import numpy as np

from figureground._core.errors import InputError, TruncatedError
from figureground._core.threads import opencv_threads, queue_depth, run_ahead
from figureground._core.types import Mask, PathLike, Pixels
from figureground.background import ChangeModel, Subtractor, estimate_plate
from figureground.background.model.sizes import working_ratio
from figureground.gait import Walk, find_walks
from figureground.gait.walks import main_walks
from figureground.media import Clip, open_clip
from figureground.vision.colour import has_colour
from figureground.vision.resample import shrink

_OPENING_FRAMES = 450  # are held at the working size, 300 MB at most, so as to be decoded once
# Chosen by hand.
_PLATE_FRAMES = 24  # of those, about so many make the plate
_DARK = 32  # levels; most of an energy image is darker
_LEAST_PLAIN = 0.6  # of a mask's pixels are black or white
_MOST_GRAY = 0.3  # of the figure's area is gray, from compression


def read_walks(
    source: PathLike, *, fps: float, threads: int, alone: bool = False
) -> tuple[list[Walk], float]:
    """The walks, and the frame rate. If `alone`, they must be one person's."""
    clip = open_clip(source, fps=fps, threads=threads)
    try:
        with opencv_threads(1), closing(run_ahead(clip, queue_depth(threads))) as frames:
            if clip.is_still:
                walks = [_ready_made(next(frames))]
            elif _holds_masks(clip):
                walks = find_walks(frame[..., 0] for frame in frames)
            else:
                walks = find_walks(_subtract(frames, threads))
        return main_walks(walks) if alone else walks, float(clip.rate)
    except TruncatedError:
        raise
    except InputError as error:
        raise InputError(f"{clip.path}: {error}") from error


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


def _holds_masks(clip: Clip) -> bool:
    with closing(clip.timed(0, 3, gap=0.4)) as frames:
        return all(_is_mask(frame.pixels) for frame in frames)


def _subtract(frames: Iterator[Pixels], threads: int) -> Iterator[Mask]:
    small = (shrink(frame, working_ratio(frame.shape)) for frame in frames)
    opening = list(islice(small, _OPENING_FRAMES))
    model = ChangeModel()
    sample = opening[:: 1 + len(opening) // _PLATE_FRAMES]
    subtractor = Subtractor(estimate_plate(sample, model=model, threads=threads), model=model)

    def masks() -> Iterator[Mask]:
        while opening:
            yield subtractor.update(opening.pop(0))
        yield from map(subtractor.update, small)

    return run_ahead(masks(), queue_depth(threads))
