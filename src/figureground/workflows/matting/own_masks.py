"""The user's own person masks, frame by frame beside the footage."""

from collections.abc import Generator
from contextlib import closing
from itertools import repeat
from pathlib import Path

import cv2
import numpy as np

from figureground._core.checks import white_level
from figureground._core.errors import InputError
from figureground._core.types import Floats, PathLike
from figureground.files.masks import gray_frames
from figureground.media import Excerpt, Frame, open_clip
from figureground.media.clip import reached


def with_masks(excerpt: Excerpt, masks: PathLike | None) -> Generator[tuple[Frame, Floats | None]]:
    """Each frame of the excerpt with its mask in 0..1.

    Masks count from the clip's first frame, and a single image holds for all.
    """
    clip = excerpt.clip
    with closing(clip.timed(0 if masks else excerpt.start, excerpt.end)) as frames:
        if not masks:
            yield from ((frame, None) for frame in frames)
            return
        given = gray_frames(Path(masks))
        is_single = open_clip(masks).is_still
        given = repeat(next(given)) if is_single else given
        for number, frame in enumerate(frames):
            if (mask := next(given, None)) is None:
                raise InputError(
                    f"{masks}: has {number} masks but {clip.path} has more frames; "
                    "give one for each."
                )
            if abs(mask.shape[1] / len(mask) * clip.height / clip.width - 1) > 0.02:
                raise InputError(f"{masks}: is not the shape of {clip.path}; resize it.")
            if reached(frame.time, excerpt.start):
                probability = mask / np.float32(white_level(mask))
                yield frame, cv2.resize(probability, (clip.width, clip.height)).clip(0, 1)
        if excerpt.end is None and not is_single and next(given, None) is not None:
            raise InputError(
                f"{masks}: has more masks than {clip.path} has frames; give one for each."
            )
