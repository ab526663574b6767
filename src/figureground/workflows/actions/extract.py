"""Trajectories of a video in a file, in place of the authors' program."""

import logging
import sys
import time
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, suppress
from fractions import Fraction
from itertools import islice
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from figureground._core.errors import InputError, TruncatedError, UsageError
from figureground._core.files import staged
from figureground._core.threads import opencv_threads, run_ahead, thread_budget
from figureground._core.types import PathLike, Pixels, Progress
from figureground.actions import Settings, stream_trajectories
from figureground.actions.extraction import FrameTrajectories, why_none
from figureground.batch.job import Files, Job
from figureground.files.boxes import read_boxes
from figureground.files.targets import STANDARD_OUTPUT, Target
from figureground.files.trajectories import write_text, writing_compact
from figureground.media import Clip, Frame, open_clip
from figureground.media.sound import Sound
from figureground.workflows.frames.writing import Report, queue_depth

SUFFIXES = (".npz", ".txt")
_KEPT_COLOUR, _DROPPED_COLOUR = (40, 230, 90), (255, 70, 70)
_STEADINESS = 0.9  # the share of its offset that the stabilised view keeps from frame to frame

_log = logging.getLogger(__name__)


def extract(
    source: PathLike,
    output: PathLike,
    *,
    first: int = 0,
    last: int | None = None,
    boxes: PathLike | None = None,
    show: PathLike | None = None,
    format: str = "npz",
    overwrite: bool = False,
    threads: int | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> Report:
    """Write a video's trajectories to .npz, or as the authors' text to .txt or, for "-", stdout.

    `first` and `last` are frame numbers from 0. `boxes` is a .bb file. `show` names a video of the
    kept and dropped trajectories beside the stabilised view. `format` is for a folder. The other
    keywords are those of `figureground.actions.Settings`.
    """
    began, source, threads, chosen = (
        time.perf_counter(),
        Path(source),
        thread_budget(threads),
        Settings(**settings),
    )
    if first < 0 or (last is not None and last < first):
        raise UsageError(f"-S ({first}) must be 0 or more, and no later than -E.")
    files = _files(source, output=output, show=show, format=format, boxes=boxes)
    target, film = files.results.get("output"), files.results.get("show")
    clip, people = open_clip(source), None if boxes is None else read_boxes(Path(boxes))
    files.check(overwrite)
    is_text = target is None or target.path.suffix.lower() == ".txt"
    # The text's time column is a share of all frames, so they are counted first.
    total = sum(1 for _ in _frames(clip, first, last, quietly=True)) if is_text or people else 0
    if people and len(people) < first + total:
        raise InputError(
            f"{boxes}: has {len(people)} frames, too few for {source}; give each a line."
        )
    stamps: list[tuple[Fraction, Fraction]] = []
    frames = found = 0
    cut_short = None

    def pictures() -> Iterator[Pixels]:
        nonlocal cut_short
        try:
            for frame in _frames(clip, first, last):
                stamps.extend([frame[1:]] if film else [])
                yield frame.pixels
        except TruncatedError as error:
            cut_short = error

    with opencv_threads(1), ExitStack() as stack:
        draft = stack.enter_context(staged(target.path)) if target else None
        text = (
            None
            if not is_text
            else stack.enter_context(draft.open("wb"))
            if draft
            else sys.stdout.buffer
        )
        spool = (
            None
            if is_text or draft is None
            else stack.enter_context(writing_compact(draft, vars(chosen)))
        )

        def endings() -> Iterator[FrameTrajectories]:
            nonlocal frames, found
            decoded = stack.enter_context(closing(run_ahead(pictures(), queue_depth(threads))))
            for ending in stream_trajectories(
                decoded, chosen, first=first, boxes=people and people[first:], threads=threads
            ):
                frames, found = frames + 1, found + len(ending.kept)
                if text:
                    write_text(
                        text,
                        ending.kept.table(clip.width, clip.height, first, total),
                        chosen.length,
                    )
                elif spool:
                    spool(ending.kept)
                if progress:
                    progress(
                        frames,
                        min(frames / (total or float(clip.rate) * (clip.duration or np.inf)), 1),
                    )
                yield ending
            if not frames:
                raise UsageError(f"{source}: has no frame from number {first} on; check -S.")

        if film:
            shown = (Frame(picture, *stamps.pop(0)) for picture in _shown(endings()))
            film.write(
                shown,
                clip,
                sound=Sound.ALL if last is None else Sound.WITH_PICTURE,
                threads=threads,
            )
        else:
            deque(endings(), maxlen=0)
    if cut_short:
        raise TruncatedError(
            f"{cut_short} The trajectories of the {frames} frames that it had are kept."
        )
    if not found:
        _log.warning("%s %s", source, why_none(chosen, frames, clip.height, clip.width))
    return Report(
        target.path if target else Path(STANDARD_OUTPUT), frames, time.perf_counter() - began
    )


def _files(
    source: Path, *, output: PathLike, show: PathLike | None, format: str, **others: object
) -> Files:
    suffixes = SUFFIXES[::-1] if format == "txt" else SUFFIXES
    target = None if output == STANDARD_OUTPUT else Target.file(source, output, suffixes)
    film = None if show is None else Target.for_source(source, show, None, ".mp4")
    return Files({"output": target, "show": film}, source=source, boxes=others["boxes"])


def _frames(clip: Clip, first: int, last: int | None, *, quietly: bool = False) -> Generator[Frame]:
    with closing(clip.timed()) as frames, suppress(*[TruncatedError] * quietly):
        yield from islice(frames, first, None if last is None else last + 1)


def _shown(endings: Iterator[FrameTrajectories]) -> Iterator[Pixels]:
    """Each frame with the trajectories that end on it, beside the same frame held steady."""
    offset = np.eye(3)
    for ending in endings:
        offset = ending.camera @ (np.eye(3) + _STEADINESS * (offset - np.eye(3)))
        drawn, size = ending.pixels.copy(), ending.pixels.shape[1::-1]
        steady = cv2.warpPerspective(
            drawn, offset, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        )
        for points, colour in (
            (ending.by_camera, _DROPPED_COLOUR),
            (ending.kept.points, _KEPT_COLOUR),
        ):
            cv2.polylines(
                drawn, list(np.rint(8 * points).astype(np.int32)), False, colour, 1, cv2.LINE_AA, 3
            )
        yield np.hstack([drawn, steady])


JOB = Job(extract, _files, ("output", "show"), for_one=("boxes",))
