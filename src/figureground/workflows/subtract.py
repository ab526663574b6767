"""Masks of what moves before a fixed camera."""

from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, fields, replace
from functools import partial
from pathlib import Path

import numpy as np

from figureground._core.errors import PlateError, UsageError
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
from figureground.files.plates import read_plate
from figureground.files.regions import Region, read_region, region_file
from figureground.files.tables import AddRow, path_cell, table_target
from figureground.media import Excerpt, Frame
from figureground.vision import PersonModel
from figureground.vision.resample import resize
from figureground.vision.shots import same_scene
from figureground.workflows.frames.overlays import tinted
from figureground.workflows.frames.shots import PerShot, Shot
from figureground.workflows.frames.tables import TableJob
from figureground.workflows.plate import PLATE_FRAMES

METHODS = ("auto", "mixture", "reference")
_COLUMNS = ["input", *(field.name for field in fields(Event))]
_PLATE_SECONDS = 120  # the subtractor follows what changes later


@dataclass(frozen=True, kw_only=True)
class SubtractJob(TableJob):
    """Write a mask of the foreground for each frame of a video or a folder of frames.

    Parameters
    ----------
    method
        "auto" estimates a plate and then runs `Subtractor`; "mixture" runs `MixtureSubtractor`;
        "reference" runs `ReferenceSubtractor`.
    plate
        For "auto": a photo or a clip of the empty scene, in place of an estimated one.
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
        Its `rows` are those of `events`, unless nothing but masks is asked for.

    Examples
    --------
    >>> events = []
    >>> report = figureground.subtract("walk.mp4", "masks.mkv", events=events.extend)
    >>> len(events)
    1
    """

    method: str = "auto"
    plate: PathLike | None = None
    region: Region | None = None
    events: PathLike | Callable[[list[Event]], None] | None = None
    overlay: bool = False
    model: PathLike | None = None

    name = "subtract"
    result_options = ("output", "events")
    table_format = Table("events", _COLUMNS)

    def files(self) -> JobFiles:
        if self.method not in METHODS:
            raise UsageError(f"`method` is one of {', '.join(METHODS)}, not {self.method!r}.")
        for name, value in ("model", self.model), ("plate", self.plate):
            if value is not None and self.method != "auto":
                raise UsageError(f"`method` {self.method} uses no {name}; leave out `{name}`.")
        masks = self.masks_target(in_colour=self.overlay)
        table = None if callable(self.events) else table_target(self.path, self.events)
        return JobFiles(
            {"output": masks, "events": table},
            source=self.footage,
            region=region_file(self.region),
            model=self.model,
            plate=self.plate,
        )

    def write(self, files: JobFiles) -> int:
        excerpt = self.open(self.cores)
        clip = excerpt.clip
        if clip.is_still:
            raise UsageError(f"{self.path}: is one photo, in which nothing can move; pass a video.")
        area = None if self.region is None else read_region(self.region, clip.height, clip.width)
        plate = None if self.plate is None else _plate_of(excerpt, Path(self.plate))
        finder = EventFinder() if self.events is not None or self.output is None else None
        with ExitStack() as stack:
            if finder:
                stack.enter_context(self._reporting(finder, self.open_rows(files, stack)))
            frames = self._masked(excerpt, plate, area, finder)
            return self.complete(files, frames, excerpt, stack, is_mask=not self.overlay)

    def _masked(
        self, excerpt: Excerpt, plate: Pixels | None, area: Mask | None, finder: EventFinder | None
    ) -> Generator[Frame]:
        subtractors = PerShot(excerpt, partial(self._subtractor, plate))
        with closing(self.decode_ahead(excerpt)) as frames:
            for frame in frames:
                mask = subtractors.for_frame(frame)(frame.pixels)
                mask = mask if area is None else mask & area
                if finder:
                    finder.update(mask, float(frame.time), float(frame.duration))
                levels = 255 * mask.view(np.uint8)
                pixels = tinted(frame.pixels, levels) if self.overlay else levels
                yield frame._replace(pixels=pixels)

    def _subtractor(self, plate: Pixels | None, excerpt: Excerpt) -> Callable[[Pixels], Mask]:
        if self.method == "mixture":
            return MixtureSubtractor(threads=self.cores).update
        if self.method == "reference":
            return ReferenceSubtractor(Shot(excerpt)).update
        model = ChangeModel(self.model, threads=max(1, self.cores // 2))
        end = min(excerpt.end or np.inf, excerpt.start + _PLATE_SECONDS)
        opening = Shot(replace(excerpt, end=end, most=PLATE_FRAMES))
        # A shot that the user's plate does not show gets one of its own.
        if plate is not None and any(same_scene(plate, frame) for frame in opening):
            return Subtractor(plate, model=model).update
        people = PersonModel(threads=self.cores)
        estimated = estimate_plate(opening, model=model, people=people, threads=self.cores)
        return Subtractor(estimated, model=model, people=people).update

    @contextmanager
    def _reporting(self, finder: EventFinder, add_row: AddRow) -> Iterator[None]:
        yield
        if callable(self.events):
            self.events(finder.events)
        for event in finder.events:
            add_row([path_cell(self.path), *(round(value, 6) for value in vars(event).values())])


def _plate_of(excerpt: Excerpt, path: Path) -> Pixels:
    """The user's plate at the size of the footage, whose scene it must show."""
    plate = resize(read_plate(path), (excerpt.clip.width, excerpt.clip.height))
    if not any(same_scene(plate, frame) for frame in replace(excerpt, most=PLATE_FRAMES)):
        raise PlateError(
            f"{path}: does not show the scene of {excerpt.clip.path} from the same place; "
            "leave out `plate` to have one estimated."
        )
    return plate


subtract = as_function(SubtractJob, "subtract")
