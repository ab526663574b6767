"""Masks and boxes of the people in footage."""

import time
from collections.abc import Generator
from contextlib import ExitStack, closing
from pathlib import Path

import cv2
import numpy as np

from figureground._core.threads import map_ahead, opencv_threads, thread_budget
from figureground._core.types import Floats, PathLike
from figureground.media import Excerpt, Frame, open_clip
from figureground.vision import PersonModel, person_boxes
from figureground.workflows.overlays import tinted
from figureground.workflows.running import Progress, Report, write_frames
from figureground.workflows.tables import open_table, table_target
from figureground.workflows.targets import Target, check_all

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
    target = Target.for_masks(source, output, format, in_colour=overlay)
    table = None if boxes is None else table_target(source, boxes)
    excerpt = Excerpt(open_clip(source, fps=fps), start, end)
    check_all([target, table], [source], overwrite)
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
