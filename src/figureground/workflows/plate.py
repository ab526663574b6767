"""The empty scene of a clip, as a picture."""

import logging
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from figureground._core.errors import UsageError
from figureground._core.threads import opencv_threads, thread_budget
from figureground._core.types import PathLike
from figureground.background import ChangeModel, Plate, estimate_plate
from figureground.batch.job import Files, Job
from figureground.files.targets import Target
from figureground.media import Excerpt, open_clip, write_image
from figureground.media.images import JPEG_SUFFIXES
from figureground.vision import PersonModel
from figureground.workflows.frames.writing import Report

FRAMES_LOOKED_AT = 300

_log = logging.getLogger(__name__)


def plate(
    source: PathLike,
    output: PathLike,
    *,
    unseen: PathLike | None = None,
    start: float = 0,
    end: float | None = None,
    fps: float = 25,
    overwrite: bool = False,
    model: PathLike | None = None,
    threads: int | None = None,
) -> Report:
    """Write the empty scene of a video or a folder of frames as a .png or .jpg.

    `unseen` names a .png that is white where a figure hid the scene in every frame; a warning is
    logged if there is such a place. `model` is a file from ``figureground train subtraction``. The
    other options are those of `figureground.matte`.
    """
    began, source, threads = time.perf_counter(), Path(source), thread_budget(threads)
    files = _files(source, output=output, unseen=unseen, model=model)
    target, chart = files.results["output"], files.results.get("unseen")
    excerpt = Excerpt(open_clip(source, fps=fps, threads=threads), start, end)
    if excerpt.clip.is_still:
        raise UsageError(f"{source}: is one photo, with nothing to see past; pass a video.")
    files.check(overwrite)
    with opencv_threads(1):
        found = estimate(excerpt, threads, ChangeModel(model))
    write_image(target.path, found.image)
    if chart:
        write_image(chart.path, 255 * found.unseen.view(np.uint8))
    if found.unseen.any():
        _log.warning(
            "%s: %.1f%% of the scene is never seen, and the plate shows the subject there.",
            *(source, 100 * found.unseen.mean()),
        )
    return Report(target.path, 1, time.perf_counter() - began)


def estimate(
    excerpt: Excerpt,
    threads: int,
    model: ChangeModel | None = None,
    people: PersonModel | None = None,
) -> Plate:
    """The plate of a few hundred frames, spread over the excerpt."""
    return estimate_plate(
        replace(excerpt, most=FRAMES_LOOKED_AT), model=model, people=people, threads=threads
    )


def _files(source: Path, *, output: PathLike, unseen: PathLike | None, **others: object) -> Files:
    target = Target.file(source, output, (".png", *JPEG_SUFFIXES))
    chart = None if unseen is None else Target.file(source, unseen, [".png"])
    return Files({"output": target, "unseen": chart}, source=source, model=others["model"])


JOB = Job(plate, _files, ("output", "unseen"))
