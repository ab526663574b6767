"""Scoring mattes in files against true ones."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

import cv2
import numpy as np

from figureground._core.errors import InputError
from figureground._core.threads import map_ahead, opencv_threads, thread_budget
from figureground._core.types import Floats, PathLike
from figureground.media import open_clip
from figureground.media.images import list_images
from figureground.metrics import matte_errors

_GRAY = 12  # levels between channels that compression leaves in a gray picture


@dataclass(frozen=True)
class ScoreReport:
    """Mean errors a frame; `figureground.metrics.MatteErrors` has their units."""

    frames: int
    sad: float
    mse: float
    gradient: float
    connectivity: float


def score(result: PathLike, truth: PathLike, *, threads: int | None = None) -> ScoreReport:
    """Compare mattes with true ones. Each is a video, an image or a folder of images.

    A file's matte is its alpha channel or, if it is opaque, its gray level. Two folders are paired
    by name where the names match, and in natural order where none do.
    """
    result, truth, threads = Path(result), Path(truth), thread_budget(threads)
    pairs = (pair for files in _paired_files(result, truth) for pair in _paired_frames(*files))
    total, count = np.zeros(4), 0
    with opencv_threads(1):
        for errors in map_ahead(lambda pair: matte_errors(*pair), pairs, threads):
            total, count = total + errors, count + 1
    return ScoreReport(count, *(total / count).tolist())


def _paired_files(result: Path, truth: Path) -> list[tuple[Path, Path]]:
    if not (result.is_dir() and truth.is_dir()):
        return [(result, truth)]
    found, true = (
        {path.stem.casefold().removesuffix("_img"): path for path in list_images(folder)}
        for folder in (result, truth)
    )
    if not found.keys() & true.keys():
        return [(result, truth)]
    if alone := sorted(found.keys() ^ true.keys()):
        raise InputError(
            f"{(found | true)[alone[0]]}: has no partner of that name in the other folder; "
            "give both folders the same names."
        )
    return [(found[name], true[name]) for name in true]


def _paired_frames(result: Path, truth: Path) -> Iterator[tuple[Floats, Floats]]:
    for index, (found, true) in enumerate(zip_longest(_mattes(result), _mattes(truth))):
        if found is None or true is None:
            short, long = (result, truth) if found is None else (truth, result)
            raise InputError(f"{short}: has {index} frames but {long} has more; they must match.")
        if found.shape != true.shape:
            sizes = [f"{one.shape[1]}x{one.shape[0]}" for one in (found, true)]
            raise InputError(f"{result}: is {sizes[0]} but {truth} is {sizes[1]}; they must match.")
        yield found, true


def _mattes(path: Path) -> Iterator[Floats]:
    transparent = False
    for frame in open_clip(path).timed(alpha=True):
        red, green, blue, alpha = cv2.split(frame.pixels)
        transparent = transparent or alpha.min() < 255
        if not transparent and cv2.norm(red, blue, cv2.NORM_INF) > _GRAY:
            raise InputError(
                f"{path}: is a colour picture without transparency, not a matte; "
                "make it with --alpha-only or without --background."
            )
        yield np.divide(alpha if transparent else green, 255, dtype=np.float32)
