"""Trajectories of a video in a file, in place of the authors' program."""

import logging
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, fields, replace
from itertools import islice
from pathlib import Path
from typing import Self

import numpy as np

from figureground._core.errors import InputError, TruncatedError, UsageError
from figureground._core.files import staged
from figureground._core.threads import queue_depth, run_ahead
from figureground._core.times import Time, as_seconds
from figureground._core.types import PathLike, Pixels
from figureground.actions import Settings, Trajectories, stream_trajectories
from figureground.actions.extraction import FrameTrajectories, why_none
from figureground.batch.job import Job, JobFiles, as_function
from figureground.files.boxes import read_boxes
from figureground.files.targets import STANDARD_OUTPUT, Target
from figureground.files.trajectories import write_text, writing_compact
from figureground.media import Clip, Excerpt, Frame, open_clip
from figureground.media.clip import reached
from figureground.media.excerpt import no_frames_error
from figureground.media.sound import Sound
from figureground.workflows.actions.drawing import draw_trajectories

SUFFIXES = (".npz", ".txt")

_log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class ExtractJob(Settings, Job):
    """Write a video's trajectories to .npz, or as the authors' text to .txt or, for "-", stdout.

    Parameters
    ----------
    preset, length, stride, patch, cells, temporal_cells, scales, refresh, warp, drop, people
        As in `figureground.actions.Settings`.
    first, last
        Frame numbers, from 0.
    start, end
        The same limits as times, in their place.
    boxes
        A .bb file of the people in each frame.
    show
        A video to write, of the kept and dropped trajectories beside the stabilised view.
    format
        "npz" or "txt", for a result in a folder.
    source, output, overwrite, threads, progress
        As for `matte`.

    Returns
    -------
    Report

    References
    ----------
    H. Wang and C. Schmid, "Action Recognition with Improved Trajectories", ICCV 2013.

    Examples
    --------
    >>> figureground.extract("clips/wave/1.mp4", "wave.npz", last=19).frames
    20
    """

    first: int = 0
    last: int | None = None
    start: Time = 0
    end: Time | None = None
    boxes: PathLike | None = None
    show: PathLike | None = None
    format: str = "npz"

    name = "extract"
    result_options = ("output", "show")
    single_input_options = ("boxes",)

    @property
    def settings(self) -> Settings:
        return Settings(**{field.name: getattr(self, field.name) for field in fields(Settings)})

    @property
    def _has_times(self) -> bool:
        return bool(as_seconds(self.start)) or self.end is not None

    def files(self) -> JobFiles:
        if self.first < 0 or (self.last is not None and self.last < self.first):
            raise UsageError(f"`first` ({self.first}) must be 0 or more, and no later than `last`.")
        if self._has_times and (self.first or self.last is not None):
            raise UsageError("give either `start` and `end`, or `first` and `last`, not both.")
        suffixes = SUFFIXES[::-1] if self.format == "txt" else SUFFIXES
        is_printed = self.output == STANDARD_OUTPUT
        target = None if is_printed else Target.file(self.path, self.output, suffixes)
        film = None if self.show is None else Target.for_source(self.path, self.show, None, ".mp4")
        return JobFiles({"output": target, "show": film}, source=self.source, boxes=self.boxes)

    def write(self, files: JobFiles) -> int:
        clip = open_clip(self.source)
        if self._has_times:
            return self._by_frame_numbers(clip).write(files)
        film = files.results.get("show")
        is_text = "output" not in files.results or files.output.suffix.lower() != ".npz"
        people = None if self.boxes is None else read_boxes(Path(self.boxes))
        # The text's time column is a share of all frames, so they are counted first.
        total = self._count_frames(clip) if is_text or people else 0
        if people and len(people) < self.first + total:
            raise InputError(
                f"{self.boxes}: has {len(people)} frames, too few for {self.path}; "
                "give each a line."
            )
        expected = total or float(clip.rate) * (clip.duration or np.inf)
        undrawn: deque[Frame] = deque(maxlen=None if film else 0)
        frames = found = 0
        truncation = None

        def pictures() -> Iterator[Pixels]:
            nonlocal truncation
            try:
                for frame in self._frames(clip):
                    undrawn.append(frame)
                    yield frame.pixels
            except TruncatedError as error:
                truncation = error

        def extracted(save: Callable[[Trajectories], None]) -> Iterator[FrameTrajectories]:
            nonlocal frames, found
            decoded = stack.enter_context(closing(run_ahead(pictures(), queue_depth(self.cores))))
            boxes = people and people[self.first :]
            for ended in stream_trajectories(
                decoded, self.settings, first=self.first, boxes=boxes, threads=self.cores
            ):
                frames += 1
                found += len(ended.kept)
                save(ended.kept)
                if self.progress:
                    self.progress(frames, min(frames / expected, 1))
                yield ended
            if not frames:
                raise UsageError(
                    f"{self.path}: has no frame from number {self.first} on; check `first`."
                )

        with ExitStack() as stack:
            trajectories = extracted(self._saver(files, clip, is_text, total, stack))
            if film:
                drawn = draw_trajectories(trajectories)
                shown = (undrawn.popleft()._replace(pixels=picture) for picture in drawn)
                sound = Sound.ALL if self.last is None else Sound.WITH_PICTURE
                film.write(shown, clip, sound=sound, threads=self.cores)
            else:
                deque(trajectories, maxlen=0)
        if truncation:
            raise TruncatedError(
                f"{truncation} The trajectories of the {frames} frames that it had are kept."
            )
        if not found:
            reason = why_none(self.settings, frames, clip.height, clip.width)
            _log.warning("%s %s", self.path, reason)
        return frames

    def _saver(
        self, files: JobFiles, clip: Clip, is_text: bool, total: int, stack: ExitStack
    ) -> Callable[[Trajectories], None]:
        """A function that adds trajectories to the result, which `stack` completes."""
        text = sys.stdout.buffer if "output" not in files.results else None
        if text is None:
            draft = stack.enter_context(staged(files.output))
            if not is_text:
                return stack.enter_context(writing_compact(draft, vars(self.settings)))
            text = stack.enter_context(draft.open("wb"))
        return lambda kept: write_text(
            text, kept.table(clip.width, clip.height, self.first, total), self.length
        )

    def _by_frame_numbers(self, clip: Clip) -> Self:
        """The same job with `first` and `last`: results and boxes count frames from the file's."""
        excerpt = Excerpt.between(clip, self.start, self.end)
        before = count = 0
        with suppress(TruncatedError):  # extracting will raise it
            for frame in clip.timed(0, excerpt.end):
                before += not reached(frame.time, excerpt.start)
                count += 1
        if before == count:
            raise no_frames_error(excerpt)
        last = None if self.end is None else count - 1
        return replace(self, first=before, last=last, start=0, end=None)

    def _frames(self, clip: Clip) -> Generator[Frame]:
        with closing(clip.timed()) as frames:
            yield from islice(frames, self.first, None if self.last is None else self.last + 1)

    def _count_frames(self, clip: Clip) -> int:
        count = 0
        with suppress(TruncatedError):  # extracting will raise it
            for _ in self._frames(clip):
                count += 1
        return count


extract = as_function(ExtractJob, "extract")
