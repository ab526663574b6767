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


def read_walks(
    source: PathLike, *, fps: float, threads: int, alone: bool = False
) -> tuple[list[Walk], float]:
    """The walks, and the frame rate. If `alone`, they must be one person's."""
    clip = open_clip(source, fps=fps, threads=threads)
    try:
        with opencv_threads(1), closing(run_ahead(clip, queue_depth(threads))) as frames:
            if clip.is_still:
                walks = [_ready_made(next(frames))]
            else:
                walks = find_walks(frames if _holds_masks(clip) else _subtract(frames, threads))
        return main_walks(walks) if alone else walks, float(clip.rate)
    except TruncatedError:
        raise
    except InputError as error:
        raise InputError(f"{clip.path}: {error}") from error


def _ready_made(image: Pixels) -> Walk:
    if has_colour(image) or np.median(image) > 32 or _is_mask(image):
        raise InputError("is one frame, not an energy image; give a video or a folder of frames.")
    return Walk.from_energy(np.ascontiguousarray(image[..., 0]))


def _is_mask(image: Pixels) -> bool:
    """Whether all is black or white, but for what compression leaves along outlines."""
    levels = image[..., 1]
    gray, white = np.count_nonzero((levels > 64) & (levels < 192)), np.count_nonzero(levels >= 192)
    plain = np.count_nonzero((levels < 8) | (levels > 247)) > 0.6 * levels.size
    return bool(plain and gray <= 0.3 * min(white, levels.size - white) + 8) and not has_colour(
        image
    )


def _holds_masks(clip: Clip) -> bool:
    with closing(clip.timed(0, 3, gap=0.4)) as frames:
        return all(_is_mask(frame.pixels) for frame in frames)


def _subtract(frames: Iterator[Pixels], threads: int) -> Iterator[Mask]:
    small = (shrink(frame, working_ratio(frame.shape)) for frame in frames)
    opening, model = list(islice(small, _OPENING_FRAMES)), ChangeModel()
    subtractor = Subtractor(
        estimate_plate(opening[:: 1 + len(opening) // 24], model=model, threads=threads),
        model=model,
    )

    def masks() -> Iterator[Mask]:
        while opening:
            yield subtractor.update(opening.pop(0))
        yield from map(subtractor.update, small)

    return run_ahead(masks(), queue_depth(threads))
