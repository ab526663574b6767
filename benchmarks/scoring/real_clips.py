"""Errors of mattes of real footage, against masks of some of its frames.

The error is the wrong alpha as a percentage of the subjects' area, leaving out a band along the
outline, where the masks are not exact. Flicker is how much alpha changes from frame to frame where
the picture does not, in the same unit, over the steps before each mask.
"""

from pathlib import Path

import av
import cv2
import numpy as np
from numpy.typing import NDArray

from .masks import SUBJECT, UNSCORED

BAND_PIXELS = 4  # on each side of the outline
FLICKER_STEPS = 4
STILL_LEVELS = 3  # a pixel is still if the picture changes by less than this...
STILL_WINDOW = (9, 9)  # ...in all of this window around it
CLEAN_PERCENT = 2.0  # the largest error of a clip that counts as clean


def score_real_clips(clips: Path, results: Path) -> dict[str, object]:
    """A summary, and each clip's error.

    `clips` holds NAME.mp4 and NAME_FFF.png, the mask of frame FFF (from 0). `results` holds
    NAME.mkv, gray alpha. A missing result counts as empty.
    """
    rows = {
        clip.stem: clip_errors(clip, results / f"{clip.stem}.mkv")
        for clip in sorted(clips.glob("*.mp4"))
    }
    errors, flickers = np.array(list(rows.values())).T
    return {
        "mean": round(errors.mean(), 2),
        "median": round(np.median(errors), 2),
        "worst": round(errors.max(), 1),
        "clean": f"{(errors <= CLEAN_PERCENT).sum()} of {len(errors)}",
        "flicker": round(np.median(flickers), 3),
        "clips": {name: round(error, 1) for name, (error, _) in rows.items()},
    }


def clip_errors(clip: Path, result: Path) -> tuple[float, float]:
    """The mean error and flicker of one clip."""
    paths = clip.parent.glob(f"{clip.stem}_[0-9][0-9][0-9].png")
    masks = {int(path.stem[-3:]): cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) for path in paths}
    wanted = {number - step for number in masks for step in range(FLICKER_STEPS + 1)}
    pictures = _gray_frames(clip, wanted)
    found = _gray_frames(result, wanted) if result.exists() else {}
    alphas = {at: found.get(at, np.zeros_like(picture)) / 255 for at, picture in pictures.items()}
    errors = []
    flickers = []
    for number, mask in masks.items():
        subject = mask == SUBJECT
        band = np.ones((2 * BAND_PIXELS + 1,) * 2)
        outline = cv2.morphologyEx(mask, cv2.MORPH_GRADIENT, band) > 0
        scored = ~outline & (mask != UNSCORED)
        errors.append(np.abs(alphas[number] - subject)[scored].sum() / subject.sum())
        for at in range(number - FLICKER_STEPS + 1, number + 1):
            change = cv2.blur(cv2.absdiff(pictures[at], pictures[at - 1]), (3, 3))
            still = cv2.dilate(change, np.ones(STILL_WINDOW)) < STILL_LEVELS
            flickers.append(np.abs(alphas[at] - alphas[at - 1])[still].sum() / subject.sum())
    return 100 * float(np.mean(errors)), 100 * float(np.mean(flickers))


def _gray_frames(path: Path, wanted: set[int]) -> dict[int, NDArray[np.uint8]]:
    with av.open(str(path)) as container:
        frames = enumerate(container.decode(video=0))
        return {at: frame.to_ndarray(format="gray") for at, frame in frames if at in wanted}
