"""The options and steps that jobs on footage share."""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

from figureground._core.errors import TruncatedError
from figureground._core.threads import queue_depth, run_ahead
from figureground._core.times import Time
from figureground._core.types import PathLike
from figureground.batch.job import Job, JobFiles
from figureground.files.datasets.cdnet import frames_of
from figureground.media import Clip, Excerpt, Frame, open_clip
from figureground.media.excerpt import no_frames_error, share_done
from figureground.media.formats import PIPE
from figureground.media.sound import Sound
from figureground.media.writing import pipe_footage
from figureground.workflows.frames.transparency import originals_of, within


@dataclass(frozen=True, kw_only=True)
class FootageJob(Job):
    """A job that reads part of a clip."""

    start: Time = 0
    end: Time | None = None
    fps: float = 25

    @property
    def footage(self) -> PathLike:
        """The source or, if that is one of CDnet's videos, its folder of frames."""
        return self.source if isinstance(self.source, Clip) else frames_of(self.path)

    def open(self, threads: int) -> Excerpt:
        """The part to work on, with `threads` for its decoder."""
        clip = open_clip(self.footage, fps=self.fps, threads=threads)
        return Excerpt.between(clip, self.start, self.end)


@dataclass(frozen=True, kw_only=True)
class VideoJob(FootageJob):
    """A job that writes a frame for each that it reads."""

    sound: bool | None = None
    format: str | None = None

    @property
    def writes_pipe(self) -> bool:
        return str(self.output) == PIPE

    def decode_ahead(self, excerpt: Excerpt) -> Generator[Frame]:
        """The excerpt's frames, decoded on a thread of their own."""
        return run_ahead(excerpt.clip.timed(excerpt.start, excerpt.end), queue_depth(self.cores))

    def write_frames(
        self,
        files: JobFiles,
        frames: Generator[Frame],
        excerpt: Excerpt,
        *,
        is_mask: bool,
        finish: Callable[[], None] = lambda: None,
    ) -> int:
        """Write `frames`, which are made on a thread of their own, and then call `finish`.

        If the footage ends early, what it had is written before the error is raised.
        """
        if is_mask and excerpt.clip.has_alpha:
            frames = _within_source(frames, excerpt)
        return self.deliver(files, frames, excerpt, is_mask=is_mask, finish=finish)

    def deliver(
        self,
        files: JobFiles,
        frames: Generator[Frame],
        excerpt: Excerpt,
        *,
        is_mask: bool,
        rate: Fraction | None = None,
        finish: Callable[[], None] = lambda: None,
    ) -> int:
        """`write_frames` for frames of any size, which heed the source's transparency already."""
        truncation = None
        made = run_ahead(frames, queue_depth(self.cores))

        def reported() -> Iterator[Frame]:
            nonlocal truncation
            count = 0
            try:
                for count, frame in enumerate(made, 1):
                    yield frame
                    if self.progress:
                        self.progress(count, share_done(excerpt, frame))
            except TruncatedError as error:
                truncation = error
            if not count:
                raise no_frames_error(excerpt)

        write = (
            partial(pipe_footage, self.format)
            if self.writes_pipe
            else files.results["output"].write
        )
        with closing(frames), closing(made):
            sound = self._sound_to_keep(is_mask)
            count = write(reported(), excerpt.clip, sound=sound, threads=self.cores, rate=rate)
        finish()
        if truncation:
            raise TruncatedError(
                f"{truncation} The {count} frames that it had are in {files.output}."
            )
        return count

    def _sound_to_keep(self, is_mask: bool) -> Sound:
        # A mask seems to make people anonymous, so it has their speech only if that is asked for.
        keeps_sound = not is_mask if self.sound is None else self.sound
        if not keeps_sound:
            return Sound.NONE
        return Sound.ALL if self.end is None else Sound.WITH_PICTURE


def _within_source(masks: Generator[Frame], excerpt: Excerpt) -> Generator[Frame]:
    with closing(masks), closing(originals_of(excerpt)) as originals:
        for mask in masks:
            yield mask._replace(pixels=within(mask.pixels, next(originals)))
