"""Scoring mattes in files against true ones."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from figureground._core.errors import UsageError
from figureground._core.threads import map_ahead, opencv_threads, thread_budget
from figureground._core.types import PathLike
from figureground.files.masks import paired_frames
from figureground.metrics import matte_errors


@dataclass(frozen=True)
class ScoreReport:
    """The errors of a clip's mattes.

    Attributes
    ----------
    frames
        How many were compared.
    sad, mse, gradient, connectivity
        Means over the frames; `figureground.metrics.MatteErrors` has their units.
    """

    frames: int
    sad: float
    mse: float
    gradient: float
    connectivity: float


def score(result: PathLike, truth: PathLike, *, threads: int | None = None) -> ScoreReport:
    """Compare mattes in files with true ones, by `figureground.metrics.matte_errors`.

    Parameters
    ----------
    result, truth
        Each a video, an image or a folder of images. A file's matte is its alpha channel or, if it
        is opaque, its gray level. Two folders are paired by name where the names match, and in
        natural order where none do.
    threads
        The cores to use; by default all.

    Returns
    -------
    ScoreReport

    Examples
    --------
    >>> write_image("truth.png", np.eye(8))
    >>> figureground.score("truth.png", "truth.png").sad
    0.0
    """
    if isinstance(result, np.ndarray) or isinstance(truth, np.ndarray):
        raise UsageError("`result` and `truth` are paths; metrics.matte_errors takes arrays.")
    frames = paired_frames(Path(result), Path(truth))
    pairs = (np.divide(pair, 255, dtype=np.float32) for pair in frames)
    total = np.zeros(4)
    count = 0
    with opencv_threads(1):
        for errors in map_ahead(lambda pair: matte_errors(*pair), pairs, thread_budget(threads)):
            total += errors
            count += 1
    return ScoreReport(count, *(total / count).tolist())
