"""A signer's hands and face, or the skin in a photo."""

import time
from collections.abc import Callable, Generator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from figureground._core.errors import InputError, UsageError
from figureground._core.threads import opencv_threads, run_ahead, thread_budget
from figureground._core.types import Mask, PathLike, Pixels, Progress
from figureground.background import Limbs, LimbTracker, SignerSubtractor, skin_mask
from figureground.background.skin.signers import Method
from figureground.batch.job import Files, Job, Table
from figureground.files.tables import open_table, table_target
from figureground.files.targets import Target
from figureground.media import Excerpt, Frame, open_clip
from figureground.vision.colour import has_colour
from figureground.workflows.frames.shots import PerShot, Shot
from figureground.workflows.frames.writing import Report, keeps_sound, queue_depth, write_frames

_COLUMNS = ["frame", "seconds", *(f"{part}_{axis}" for part in Limbs._fields for axis in "xy")]


def skin(
    source: PathLike,
    output: PathLike,
    *,
    method: Method = "reference",
    skin_only: bool = False,
    tracks: PathLike | None = None,
    sound: bool | None = None,
    start: float = 0,
    end: float | None = None,
    format: str | None = None,
    fps: float = 25,
    overwrite: bool = False,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Report:
    """Write masks of a signer's skin in a video or a folder of frames, or of all skin in a photo.

    The options not listed here, and the errors, are those of `figureground.matte`.

    Parameters
    ----------
    method
        "reference" or "mixture"; see `figureground.background.SignerSubtractor`.
    skin_only
        Write the footage with all else black, instead of masks.
    tracks
        A .csv or .json file, or a folder, for the place of the head and each hand in each frame.
    """
    began, source, threads = time.perf_counter(), Path(source), thread_budget(threads)
    files = _files(source, output=output, skin_only=skin_only, tracks=tracks, format=format)
    target, table = files.results["output"], files.results.get("tracks")
    clip = open_clip(source, fps=fps, threads=threads)
    excerpt = Excerpt(clip, start, end)
    files.check(overwrite)
    if clip.is_still and table:
        raise UsageError(f"{source}: is one photo, and --tracks needs a video; leave it out.")
    with opencv_threads(1), ExitStack() as stack:
        if not any(map(has_colour, excerpt)):
            raise InputError(
                f"{source}: the footage is gray, and skin is found by colour; use subtract."
            )
        signers = PerShot(excerpt, lambda rest: _prepare(rest, method))
        add = stack.enter_context(open_table(table.path, _COLUMNS)) if table else None

        def results() -> Generator[Frame]:
            with closing(run_ahead(clip.timed(start, end), queue_depth(threads))) as frames:
                for number, frame in enumerate(frames, 1):
                    update, tracker = signers.for_frame(frame)
                    mask = update(frame.pixels)
                    if add:
                        points = tracker.update(mask) if tracker else [None] * 3
                        places = (point or (None, None) for point in points)
                        cells = (x if x is None else round(x, 1) for place in places for x in place)
                        add([number, round(float(frame.time), 6), *cells])
                    levels = 255 * mask.view(np.uint8)
                    yield frame._replace(
                        pixels=cv2.copyTo(frame.pixels, levels) if skin_only else levels
                    )

        frames = run_ahead(results(), queue_depth(threads))
        return write_frames(
            target,
            frames,
            excerpt,
            threads,
            progress,
            began,
            stack.close,
            has_sound=keeps_sound(sound, is_mask=not skin_only),
        )


def _prepare(
    excerpt: Excerpt, method: Method
) -> tuple[Callable[[Pixels], Mask], LimbTracker | None]:
    if excerpt.clip.is_still:
        return skin_mask, None
    if not any(map(has_colour, Shot(excerpt))):
        return lambda frame: np.zeros(frame.shape[:2], bool), None  # a title, or black frames
    subtractor = SignerSubtractor(Shot(excerpt), method=method)
    return subtractor.update, LimbTracker(subtractor.occupancy)


def _files(source: Path, **options: Any) -> Files:
    target = Target.for_masks(
        source, options["output"], options["format"], in_colour=options["skin_only"]
    )
    return Files(
        {"output": target, "tracks": table_target(source, options["tracks"])}, source=source
    )


JOB = Job(skin, _files, ("output", "tracks"), Table("tracks", _COLUMNS))
