"""The clip on the studio's table: previews of its matte, and an export that can be cancelled."""

import logging
import threading
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Literal

from figureground._core.errors import FiguregroundError, TruncatedError
from figureground._core.types import PathLike, Pixels
from figureground.files.plates import find_plate
from figureground.matting import Matte, Matter, MattingModel
from figureground.media import Excerpt, Frame, open_clip
from figureground.media.excerpt import no_frames_error
from figureground.vision import PersonModel
from figureground.workflows.frames.backdrops import open_backdrop
from figureground.workflows.frames.transparency import originals_of, within
from figureground.workflows.matting.matte import matte
from figureground.workflows.matting.preparation import matter_for


class ClipPreview:
    """A clip whose frames can be matted in any order."""

    def __init__(self, path: Path, threads: int) -> None:
        self.clip = open_clip(path, threads=threads)
        self._threads = threads
        self._lock = threading.Lock()
        self._prepared: tuple[tuple[Path | None, bool], Matter] | None = None

    def preview(
        self, time: float, plate: Path | None, only_people: bool, background: PathLike | None
    ) -> Pixels:
        """The result for the frame at `time`: RGBA, or RGB over `background`."""
        frame = self._frame_at(time)
        with self._lock:
            if self._prepared is None or self._prepared[0] != (plate, only_people):
                known = plate or find_plate(self.clip.path)
                matter = matter_for(
                    Excerpt(self.clip),
                    known,
                    self._threads,
                    only_people=only_people,
                    model=MattingModel(threads=self._threads),
                    people=PersonModel(threads=self._threads),
                )
                self._prepared = (plate, only_people), matter
            matter = self._prepared[1]
            matter.lock_on(frame.pixels)  # the frame before was another part of the clip
            found = matter.matte(frame.pixels)
        with closing(originals_of(Excerpt(self.clip, float(frame.time)))) as originals:
            found = Matte(within(found.rgba, next(originals)))
        if background is None:
            return found.rgba
        with ExitStack() as stack:
            backdrop = open_backdrop(background, (self.clip.width, self.clip.height), stack)
            return found.over(backdrop(frame, found))

    def _frame_at(self, time: float) -> Frame:
        # A file's stated length often runs past its last frame.
        for start in time, time - 1, 0:
            with closing(self.clip.timed(max(start, 0))) as frames:
                if frame := next(frames, None):
                    return frame
        raise no_frames_error(Excerpt(self.clip))


class _Cancelled(Exception):
    """Raised inside a job, which then removes what it had written."""


class Export:
    """`figureground.matte` on a thread of its own."""

    state: Literal["running", "done", "cancelled", "failed"] = "running"

    def __init__(
        self,
        source: Path,
        output: Path,
        plate: Path | None,
        only_people: bool,
        background: PathLike | None,
        threads: int,
        explain: Callable[[Exception], str],
    ) -> None:
        self.output = output
        self.frames = 0
        self.share = 0.0
        self.message = ""
        self._unwanted = threading.Event()

        def run() -> None:
            try:
                matte(
                    source,
                    output,
                    plate=plate,
                    background=background,
                    only_people=only_people,
                    overwrite=True,
                    threads=threads,
                    progress=self._advance,
                )
            except _Cancelled:
                self.state = "cancelled"
            except Exception as error:
                if not isinstance(error, FiguregroundError):
                    logging.getLogger(__name__).exception("The export failed: %r", error)
                self.message = explain(error).replace(str(output), "the export")
                self.state = "done" if isinstance(error, TruncatedError) else "failed"
            else:
                self.state = "done"

        self._thread = threading.Thread(target=run, daemon=True)
        self._thread.start()

    def cancel(self) -> None:
        """Stop the job, and wait for it to tidy up."""
        self._unwanted.set()
        self._thread.join()

    def _advance(self, frames: int, share: float | None) -> None:
        if self._unwanted.is_set():
            raise _Cancelled
        self.frames = frames
        self.share = share or 0
