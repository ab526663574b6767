"""Masks and boxes of the people in footage."""

import time
from collections.abc import Generator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from figureground._core.threads import opencv_threads, run_ahead, thread_budget
from figureground._core.types import Floats, PathLike, Pixels, Progress
from figureground.batch.job import Files, Job, Table
from figureground.files.tables import open_table, table_target
from figureground.files.targets import Target
from figureground.matting.scales import working_ratios
from figureground.media import Excerpt, Frame, open_clip
from figureground.vision import PersonBox, PersonModel
from figureground.vision.people.following import PersonFollower
from figureground.vision.people.segmentation import numbered_boxes
from figureground.vision.resample import enlarge, shrink
from figureground.vision.shots import ShotDetector, Transition
from figureground.workflows.frames.overlays import tinted
from figureground.workflows.frames.writing import Report, keeps_sound, queue_depth, write_frames

_COLUMNS = ["frame", "seconds", "x", "y", "width", "height", "score"]


def people(
    source: PathLike,
    output: PathLike,
    *,
    overlay: bool = False,
    boxes: PathLike | None = None,
    sound: bool | None = None,
    start: float = 0,
    end: float | None = None,
    format: str | None = None,
    fps: float = 25,
    overwrite: bool = False,
    model: PathLike | PersonModel | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Report:
    """Write the probability of a person at each pixel, in gray, for a video, a folder or a photo.

    `overlay` writes the footage with people tinted instead. `boxes` names a .csv or .json file, or
    a folder, for a box around each person. `model` is what `PersonModel` takes. The other options,
    and the errors, are those of `figureground.matte`.
    """
    began, source, threads = time.perf_counter(), Path(source), thread_budget(threads)
    files = _files(source, output=output, overlay=overlay, boxes=boxes, format=format, model=model)
    target, table = files.results["output"], files.results.get("boxes")
    excerpt = Excerpt(open_clip(source, fps=fps), start, end)
    files.check(overwrite)
    model = model if isinstance(model, PersonModel) else PersonModel(model, threads=threads)
    follower, shots = PersonFollower(model), ShotDetector()

    def segment(frame: Pixels) -> tuple[Floats, list[PersonBox]]:
        if excerpt.clip.is_still:
            segmentation = model.look_twice(frame)
            probability = segmentation.spread(segmentation.probability, frame.shape)
            numbers = segmentation.spread(segmentation.numbers(), frame.shape) if table else None
        else:
            ratio = working_ratios(frame.shape[1], len(frame))[0]
            small = shrink(frame, ratio)
            if shots.update(small) is Transition.CUT:
                follower.reset()
            probability = enlarge(follower.update(frame, small), ratio, frame.shape)
            numbers = follower.numbers().repeat(ratio, 0).repeat(ratio, 1) if table else None
        if numbers is None:
            return probability, []
        return probability, list(
            numbered_boxes(
                numbers[: len(probability), : probability.shape[1]], probability
            ).values()
        )

    with opencv_threads(1), ExitStack() as stack:
        add = stack.enter_context(open_table(table.path, _COLUMNS)) if table else None

        def results() -> Generator[Frame]:
            with closing(run_ahead(excerpt.clip.timed(start, end), queue_depth(threads))) as frames:
                for number, frame in enumerate(frames, 1):
                    probability, found = segment(frame.pixels)
                    if add:
                        for box, score in found:
                            add([number, round(float(frame.time), 6), *box, round(score, 3)])
                    if overlay:
                        yield frame._replace(
                            pixels=tinted(frame.pixels, (probability > 0.5).view(np.uint8))
                        )
                    else:
                        yield frame._replace(pixels=cv2.convertScaleAbs(probability, alpha=255))

        return write_frames(
            target,
            run_ahead(results(), queue_depth(threads)),
            excerpt,
            threads,
            progress,
            began,
            stack.close,
            has_sound=keeps_sound(sound, is_mask=not overlay),
        )


def _files(source: Path, **options: Any) -> Files:
    target = Target.for_masks(
        source, options["output"], options["format"], in_colour=options["overlay"]
    )
    results = {"output": target, "boxes": table_target(source, options["boxes"])}
    return Files(results, source=source, model=options["model"])


JOB = Job(people, _files, ("output", "boxes"), Table("boxes", _COLUMNS))
