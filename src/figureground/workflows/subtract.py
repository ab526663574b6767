"""Masks of what moves before a fixed camera."""

from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass, fields, replace
from functools import partial

import numpy as np

from figureground._core.errors import UsageError
from figureground._core.types import Mask, PathLike, Pixels
from figureground.background import (
    ChangeModel,
    Event,
    EventFinder,
    MixtureSubtractor,
    ReferenceSubtractor,
    Subtractor,
    estimate_plate,
)
from figureground.batch.job import JobFiles, Table, as_function
from figureground.files.regions import Region, read_region, region_file
from figureground.files.tables import open_table, path_cell, table_target
from figureground.files.targets import Target
from figureground.media import Excerpt, Frame
from figureground.workflows.frames.jobs import VideoJob
from figureground.workflows.frames.overlays import tinted
from figureground.workflows.frames.shots import PerShot, Shot
from figureground.workflows.plate import PLATE_FRAMES

METHODS = ("auto", "mixture", "reference")
_COLUMNS = ["input", *(field.name for field in fields(Event))]
_PLATE_SECONDS = 120  # the subtractor follows what changes later


@dataclass(frozen=True, kw_only=True)
class SubtractJob(VideoJob):
    """Write a mask of the foreground for each frame of a video or a folder of frames.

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
    source, output, sound, start, end, format, fps, overwrite, threads, progress
        As for `matte`.

    Returns
    -------
    Report

    Examples
    --------
    >>> events = []
    >>> report = figureground.subtract("walk.mp4", "masks.mkv", events=events.extend)
    >>> len(events)
    1
    """

    method: str = "auto"
    region: Region | None = None
    events: PathLike | Callable[[list[Event]], None] | None = None
    overlay: bool = False
    model: PathLike | None = None

    name = "subtract"
    result_options = ("output", "events")
    table = Table("events", _COLUMNS)

    def files(self) -> JobFiles:
        if self.method not in METHODS:
            raise UsageError(f"`method` is one of {', '.join(METHODS)}, not {self.method!r}.")
        if self.model is not None and self.method != "auto":
            raise UsageError(f"`method` {self.method} uses no model; leave out `model`.")
        masks = Target.for_masks(self.path, self.output, self.format, in_colour=self.overlay)
        table = None if callable(self.events) else table_target(self.path, self.events)
        return JobFiles(
            {"output": masks, "events": table},
            source=self.footage,
            region=region_file(self.region),
            model=self.model,
        )

    def write(self, files: JobFiles) -> int:
        excerpt = self.open(self.cores)
        clip = excerpt.clip
        if clip.is_still:
            raise UsageError(f"{self.path}: is one photo, in which nothing can move; pass a video.")
        area = None if self.region is None else read_region(self.region, clip.height, clip.width)
        finder = EventFinder()
        return self.write_frames(
            files,
            self._masked(excerpt, area, finder),
            excerpt,
            is_mask=not self.overlay,
            finish=partial(self._deliver_events, files, finder),
        )

    def _masked(self, excerpt: Excerpt, area: Mask | None, finder: EventFinder) -> Generator[Frame]:
        subtractors = PerShot(excerpt, self._subtractor)
        with closing(self.decode_ahead(excerpt)) as frames:
            for frame in frames:
                mask = subtractors.for_frame(frame)(frame.pixels)
                mask = mask if area is None else mask & area
                if self.events is not None:
                    finder.update(mask, float(frame.time), float(frame.duration))
                levels = 255 * mask.view(np.uint8)
                pixels = tinted(frame.pixels, levels) if self.overlay else levels
                yield frame._replace(pixels=pixels)

    def _subtractor(self, excerpt: Excerpt) -> Callable[[Pixels], Mask]:
        if self.method == "mixture":
            return MixtureSubtractor(threads=self.cores).update
        if self.method == "reference":
            return ReferenceSubtractor(Shot(excerpt)).update
        end = min(excerpt.end or np.inf, excerpt.start + _PLATE_SECONDS)
        opening = Shot(replace(excerpt, end=end, most=PLATE_FRAMES))
        model = ChangeModel(self.model, threads=max(1, self.cores // 2))
        plate = estimate_plate(opening, model=model, threads=self.cores)
        return Subtractor(plate, model=model).update

    def _deliver_events(self, files: JobFiles, finder: EventFinder) -> None:
        if callable(self.events):
            self.events(finder.events)
        elif table := files.results.get("events"):
            with open_table(table.path, _COLUMNS) as add_row:
                for event in finder.events:
                    values = (round(value, 6) for value in vars(event).values())
                    add_row([path_cell(self.path), *values])


subtract = as_function(SubtractJob, "subtract")
