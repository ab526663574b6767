"""Masks and boxes of the people in footage."""

import time
from collections.abc import Generator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from figureground._core.threads import map_ahead, opencv_threads, thread_budget
from figureground._core.types import Floats, PathLike, Progress
from figureground.media import Excerpt, Frame, open_clip
from figureground.vision import PersonModel, person_boxes
from figureground.workflows.jobs import Files, Job, Table
from figureground.workflows.overlays import tinted
from figureground.workflows.running import Report, write_frames
from figureground.workflows.tables import open_table, table_target
from figureground.workflows.targets import Target

_COLUMNS = ["frame", "seconds", "x", "y", "width", "height", "score"]


def people(
    source: PathLike,
    output: PathLike,
    *,
    overlay: bool = False,
    boxes: PathLike | None = None,
    start: float = 0,
    end: float | None = None,
    format: str | None = None,
    fps: float = 25,
    overwrite: bool = False,
    model: PathLike | PersonModel | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Report:
    """Write the chance of a person at each pixel, in gray, for a video, a folder or a photo.

    `overlay` writes the footage with people tinted instead. `boxes` names a .csv or .json file, or
    a folder, for a box around each person. `model` is what `PersonModel` takes. The other options,
    and the errors, are those of `figureground.matte`.
    """
    began, source, threads = time.perf_counter(), Path(source), thread_budget(threads)
    files = _files(source, output=output, overlay=overlay, boxes=boxes, format=format, model=model)
    target, table = files.results["output"], files.results.get("boxes")
    excerpt = Excerpt(open_clip(source, fps=fps), start, end)
    files.check(overwrite)
    segmenter = model if isinstance(model, PersonModel) else PersonModel(model)

    def segment(frame: Frame) -> tuple[Frame, Floats]:
        return frame, segmenter.probability(frame.pixels)

    with opencv_threads(1), ExitStack() as stack:
        add = stack.enter_context(open_table(table.path, _COLUMNS)) if table else None

        def results() -> Generator[Frame]:
            with closing(excerpt.clip.timed(start, end)) as frames:
                for number, (frame, chance) in enumerate(map_ahead(segment, frames, threads), 1):
                    if add:
                        for box, score in person_boxes(chance):
                            add([number, round(float(frame.time), 6), *box, round(score, 3)])
                    if overlay:
                        yield frame._replace(
                            pixels=tinted(frame.pixels, (chance > 0.5).view(np.uint8))
                        )
                    else:
                        yield frame._replace(pixels=cv2.convertScaleAbs(chance, alpha=255))

        return write_frames(target, results(), excerpt, threads, progress, began, stack.close)


def _files(source: Path, **options: Any) -> Files:
    target = Target.for_masks(
        source, options["output"], options["format"], in_colour=options["overlay"]
    )
    results = {"output": target, "boxes": table_target(source, options["boxes"])}
    return Files(results, source=source, model=options["model"])


JOB = Job(people, _files, ("output", "boxes"), Table("boxes", _COLUMNS))
