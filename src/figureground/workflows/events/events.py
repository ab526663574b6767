"""The `events` job."""

import logging
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from figureground._core.errors import InputError, TruncatedError, UsageError
from figureground._core.times import Time, as_seconds
from figureground._core.types import PathLike
from figureground.batch.job import JobFiles, Table, as_function
from figureground.files.clip_folders import ClipFolder
from figureground.files.edl import write_edl
from figureground.files.regions import Region, read_region, region_file
from figureground.files.tables import Row, path_cell, table_target
from figureground.files.targets import Target
from figureground.media.clip import Clip, Span
from figureground.media.formats import VIDEO_FORMATS
from figureground.media.reel import Reel, merged
from figureground.media.sound import Sound
from figureground.workflows.events.crossings import DIRECTIONS, as_line
from figureground.workflows.events.finding import Figure, FigureFinder
from figureground.workflows.events.scanning import scan
from figureground.workflows.frames.tables import TableJob

_COLUMNS = ["input", "kind", "id", "start", "end", "x", "y", "width", "height", *DIRECTIONS]

_log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class EventsJob(TableJob):
    """Find when something happens before a fixed camera, with a row for each person or thing.

    Parameters
    ----------
    output
        A video for one reel of all events, or a folder ending in "/" for a clip of each, in a
        subfolder named after `source`. It may be left out.
    table
        A .csv or .json file, or a folder, for the rows.
    edl
        An .edl file, or a folder, that cuts the same reel in an editor.
    people
        Only people count.
    region
        A box (x, y, w, h), or an image that is white where events count.
    line
        (x1, y1, x2, y2). Each row then says how often it crossed, in each direction.
    pad
        Seconds of footage to keep before and after each event.
    shortest
        Seconds; what is seen for less is left out.
    gap
        Seconds for which a figure may be out of view within one row, and between events that share
        a clip.
    source, sound, start, end, format, fps, overwrite, threads, progress
        As for `matte`.

    Returns
    -------
    Report
        Its `rows` are those of `table`, and its `frames` those that were searched.

    Examples
    --------
    >>> rows = figureground.events("walk.mp4", line=(480, 0, 480, 540)).rows
    >>> [(row["rightward"], row["leftward"]) for row in rows]
    [(1, 0)]
    """

    table: PathLike | None = None
    edl: PathLike | None = None
    people: bool = False
    region: Region | None = None
    line: Sequence[float] | str | None = None
    pad: Time = 1
    shortest: Time = 0.3
    gap: Time = 2

    name = "events"
    result_options = ("output", "table", "edl")
    table_format = Table("table", _COLUMNS)

    def files(self) -> JobFiles:
        for name in "pad", "shortest", "gap":
            if not 0 <= as_seconds(getattr(self, name)) < float("inf"):
                raise UsageError(f"`{name}` must be 0 seconds or more.")
        if self.line is not None:
            as_line(self.line)
        results = {
            "output": self._footage_target(),
            "table": table_target(self.path, self.table),
            "edl": None if self.edl is None else Target.file(self.path, self.edl, [".edl"]),
        }
        return JobFiles(results, source=self.footage, region=region_file(self.region))

    def _footage_target(self) -> Target | None:
        if self.output is None:
            return None
        suffixes = [".mp4", *(suffix for suffix in VIDEO_FORMATS if suffix != ".mp4")]
        reel = Target.file(self.path, self.output, suffixes, self.format)
        if reel.path == Path(self.output):
            return reel
        clips = ClipFolder(reel.path.with_suffix(""), reel.path.suffix)
        return Target(clips.folder, clips)

    def write(self, files: JobFiles) -> int:
        excerpt = self.open(self.cores)
        clip = excerpt.clip
        if clip.is_still or self.path == Path("-"):
            raise UsageError(f"{self.path}: events are found in a video's file; pass one.")
        region = None if self.region is None else read_region(self.region, clip.height, clip.width)
        active, end, truncation = scan(excerpt, region, self.cores, self.progress)
        line = None if self.line is None else as_line(self.line)
        finder = FigureFinder(region, line, as_seconds(self.gap))
        found = finder.search(excerpt, active, self.cores, only_people=self.people)
        figures = [one for one in found if one.end - one.start >= as_seconds(self.shortest)]
        figures.sort(key=lambda figure: figure.start)
        with ExitStack() as stack:
            add_row = self.open_rows(files, stack)
            for figure in figures:
                add_row(self._row(figure))
        self._summarise(figures)
        pad = as_seconds(self.pad)

        def on_a_frame(time: float) -> float:
            return float(round(min(max(time, excerpt.start), end) * clip.rate) / clip.rate)

        padded = ((on_a_frame(one.start - pad), on_a_frame(one.end + pad)) for one in figures)
        self._cut(files, clip, merged(padded, as_seconds(self.gap)))
        if truncation := truncation or finder.truncation:
            raise TruncatedError(f"{truncation} The events that it had are kept.")
        return round((end - excerpt.start) * clip.rate)

    def _row(self, figure: Figure) -> Row:
        times = round(figure.start, 3), round(figure.end, 3)
        counts = [figure.crossings.counts[way] if figure.crossings else None for way in DIRECTIONS]
        return [path_cell(self.path), figure.kind, figure.id, *times, *figure.box, *counts]

    def _summarise(self, figures: list[Figure]) -> None:
        if not figures:
            _log.warning("%s: %s moves in it.", self.path, "nobody" if self.people else "nothing")
        elif self.line is not None:
            counts = sum((one.crossings.counts for one in figures if one.crossings), Counter[str]())
            listed = ", ".join(f"{counts[way]} {way}" for way in as_line(self.line).directions)
            _log.info("%s: crossings: %s.", self.path, listed)

    def _cut(self, files: JobFiles, clip: Clip, spans: list[Span]) -> None:
        if edl := files.results.get("edl"):
            write_edl(edl.path, clip, spans)
        if not (target := files.results.get("output")):
            return
        sound = Sound.NONE if self.sound is False else Sound.WITH_PICTURE
        if isinstance(target.sequence, ClipFolder):
            target.sequence.write(clip, spans, sound=sound, threads=self.cores)
        elif spans:
            reel = Reel(clip, spans)
            target.write(reel.timed(), reel, sound=sound, threads=self.cores)
        else:
            raise InputError(f"{target.path}: was not written, since it would have no frames.")


events = as_function(EventsJob, "events")
