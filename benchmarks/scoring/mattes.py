"""Errors of mattes against a true alpha. SAD is the sum of absolute errors, divided by 1000."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import av
import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

import figureground

TOYS = "alphamatting"  # the only source whose subjects are not people


def score_stills(cases: Path, results: Path) -> dict[str, dict[str, float]]:
    """Mean SAD for each condition and source, and for all people together.

    `cases` is a folder from `cases.stills`; `results` holds RGBA CONDITION/NAME_img.png.
    """
    table = {}
    for condition in "tripod", "casual":
        sads = defaultdict(list)
        for path in sorted((cases / "truth").glob("*.png")):
            truth = np.asarray(Image.open(path), np.float64)
            result = Image.open(results / condition / f"{path.stem}_img.png")
            alpha = np.asarray(result.getchannel("A"))
            source = path.stem.split("-")[0]
            for group in [source] if source == TOYS else [source, "people"]:
                sads[group].append(np.abs(alpha - truth).sum() / 255 / 1000)
        table[condition] = {group: round(float(np.mean(sads[group])), 2) for group in sorted(sads)}
    return table


def score_clip(truth: Path, result: Path) -> dict[str, float]:
    """Mean SAD a frame, and flicker: 100 x the RMS change of the error between frames.

    Both are gray videos of alpha.
    """
    sads = []
    flickers = []
    previous = None
    for true, found in zip(_alphas(truth), _alphas(result), strict=True):
        error = found - true
        sads.append(cv2.norm(error, cv2.NORM_L1) / 1000)
        if previous is not None:
            flickers.append(100 * cv2.norm(error, previous, cv2.NORM_L2) / np.sqrt(error.size))
        previous = error
    return {"sad": round(float(np.mean(sads)), 2), "flicker": round(float(np.mean(flickers)), 2)}


def score_keyed(folder: Path, scratch: Path, *, has_plate: bool, **options) -> dict[str, float]:
    """Matte each keyed clip, and give the means of `score_clip`."""
    result = scratch / "keyed.mkv"
    scores = []
    for clip in sorted(folder.glob("*.mp4")):
        plate = clip.with_name(f"{clip.stem}_plate.png") if has_plate else None
        figureground.matte(clip, result, plate=plate, alpha_only=True, overwrite=True, **options)
        scores.append(score_clip(clip.with_name(f"{clip.stem}_alpha.mkv"), result))
    return {name: round(float(np.mean([one[name] for one in scores])), 3) for name in scores[0]}


def _alphas(path: Path) -> Iterator[NDArray[np.float32]]:
    with av.open(str(path)) as container:
        for frame in container.decode(video=0):
            yield frame.to_ndarray(format="gray").astype(np.float32) / 255
