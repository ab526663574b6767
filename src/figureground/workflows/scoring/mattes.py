"""Scoring mattes in files against true ones."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from figureground._core.threads import map_ahead, opencv_threads, thread_budget
from figureground._core.types import PathLike
from figureground.files.masks import paired_frames
from figureground.metrics import matte_errors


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
    pairs = (np.divide(pair, 255, dtype=np.float32) for pair in paired_frames(result, truth))
    total, count = np.zeros(4), 0
    with opencv_threads(1):
        for errors in map_ahead(lambda pair: matte_errors(*pair), pairs, threads):
            total, count = total + errors, count + 1
    return ScoreReport(count, *(total / count).tolist())
