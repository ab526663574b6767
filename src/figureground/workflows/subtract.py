"""Masks of what moves before a fixed camera."""

import time
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from figureground._core.errors import UsageError
from figureground._core.threads import opencv_threads, run_ahead, thread_budget
from figureground._core.types import Mask, PathLike, Pixels, Progress
from figureground.background import (
    ChangeModel,
    Event,
    EventFinder,
    MixtureSubtractor,
    ReferenceSubtractor,
    Subtractor,
    estimate_plate,
)
from figureground.batch.job import Files, Job, Table
from figureground.files.datasets.cdnet import frames_of
from figureground.files.regions import Region, read_region, region_file
from figureground.files.tables import open_table, path_cell, table_target
from figureground.files.targets import Target
from figureground.media import Excerpt, Frame, open_clip
from figureground.workflows.frames.overlays import tinted
from figureground.workflows.frames.shots import PerShot, Shot
from figureground.workflows.frames.writing import Report, keeps_sound, queue_depth, write_frames
from figureground.workflows.plate import FRAMES_LOOKED_AT

METHODS = ("auto", "mixture", "reference")
_COLUMNS = ["input", *(field.name for field in fields(Event))]
_PLATE_SECONDS = 120  # the subtractor follows what changes later


def subtract(
    source: PathLike,
    output: PathLike,
    *,
    method: str = "auto",
    region: Region | None = None,
    events: PathLike | Callable[[list[Event]], None] | None = None,
    overlay: bool = False,
    sound: bool | None = None,
    start: float = 0,
    end: float | None = None,
    format: str | None = None,
    fps: float = 25,
    overwrite: bool = False,
    model: PathLike | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Report:
    """Write a mask of the foreground for each frame of a video or a folder of frames.

    The options not listed here, and the errors, are those of `figureground.matte`.

    Parameters
    ----------
    method
        "auto" estimates a plate and then runs `Subtractor`; "mixture" runs `MixtureSubtractor`;
        "reference" runs `ReferenceSubtractor`.
    region
        A box (x, y, w, h), or an image that is white where masks are wanted.
    events
        A .csv or .json file for when and where things moved, or a function that takes the events.
    overlay
        Write the footage with its foreground tinted, instead of masks.
    model
        A file from ``figureground train subtraction``.
    """
    began, source, threads = time.perf_counter(), Path(source), thread_budget(threads)
    if method not in METHODS:
        raise UsageError(f"--method is one of {', '.join(METHODS)}, not {method!r}.")
    if model is not None and method != "auto":
        raise UsageError(f"--method {method} uses no model; leave out --model.")
    files = _files(
        source,
        output=output,
        overlay=overlay,
        events=events,
        format=format,
        region=region,
        model=model,
    )
    target, table = files.results["output"], files.results.get("events")
    clip = open_clip(files.reads["source"], fps=fps, threads=threads)
    excerpt, finder = Excerpt(clip, start, end), EventFinder()
    if clip.is_still:
        raise UsageError(f"{source}: is one photo, in which nothing can move; pass a video.")
    files.check(overwrite)
    area = None if region is None else read_region(region, clip.height, clip.width)

    def results(subtractors: PerShot[Callable[[Pixels], Mask]]) -> Generator[Frame]:
        with closing(run_ahead(clip.timed(start, end), queue_depth(threads))) as frames:
            for frame in frames:
                mask = subtractors.for_frame(frame)(frame.pixels)
                mask = mask if area is None else mask & area
                if events is not None:
                    finder.update(mask, float(frame.time), float(frame.duration))
                levels = 255 * mask.view(np.uint8)
                yield frame._replace(pixels=tinted(frame.pixels, levels) if overlay else levels)

    def finish() -> None:
        if table:
            with open_table(table.path, _COLUMNS) as add:
                for event in finder.events:
                    add([path_cell(source), *(round(value, 6) for value in vars(event).values())])
        elif callable(events):
            events(finder.events)

    with opencv_threads(1):
        subtractors = PerShot(excerpt, lambda rest: _subtractor(method, rest, model, threads))
        frames = run_ahead(results(subtractors), queue_depth(threads))
        return write_frames(
            target,
            frames,
            excerpt,
            threads,
            progress,
            began,
            finish,
            has_sound=keeps_sound(sound, is_mask=not overlay),
        )


def _subtractor(
    method: str, excerpt: Excerpt, weights: PathLike | None, threads: int
) -> Callable[[Pixels], Mask]:
    if method == "mixture":
        return MixtureSubtractor(threads=threads).update
    if method == "reference":
        return ReferenceSubtractor(Shot(excerpt)).update
    opening = replace(excerpt, end=min(excerpt.end or np.inf, excerpt.start + _PLATE_SECONDS))
    model = ChangeModel(weights, threads=max(1, threads // 2))
    frames = Shot(replace(opening, most=FRAMES_LOOKED_AT))
    return Subtractor(estimate_plate(frames, model=model, threads=threads), model=model).update


def _files(source: Path, **options: Any) -> Files:
    target = Target.for_masks(
        source, options["output"], options["format"], in_colour=options["overlay"]
    )
    table = None if callable(options["events"]) else table_target(source, options["events"])
    return Files(
        {"output": target, "events": table},
        source=frames_of(source),
        region=region_file(options["region"]),
        model=options["model"],
    )


JOB = Job(subtract, _files, ("output", "events"), Table("events", _COLUMNS))
