"""Improved dense trajectories (Wang and Schmid, ICCV 2013), as a stream."""

import logging
import math
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, pairwise, repeat
from typing import Any, NamedTuple, TypeVar

import numpy as np

from figureground._core.checks import as_frame, check_same_size
from figureground._core.errors import UsageError
from figureground._core.threads import map_ahead, opencv_threads, run_ahead, thread_budget
from figureground._core.types import Floats, Homography, Pixels
from figureground.actions.histograms import BINS, integrate
from figureground.actions.motion import View, camera_between, flows_between, look, warped_flows
from figureground.actions.people import BoxTracker
from figureground.actions.settings import Settings
from figureground.actions.tracker import ScaleTracker
from figureground.actions.trajectories import BY_CAMERA, KEPT, Trajectories, judge
from figureground.vision import PersonModel

Item = TypeVar("Item")
Result = TypeVar("Result")

_NOBODY = np.empty((0, 4), np.float32)
# Frames between two stages, and their pixels. They bridge the pauses in which people are found.
_MOST_WAITING, _WAITING_PIXELS = 16, 2_000_000
_EXACT_PIXELS = 640 * 480  # histograms at every pixel of a larger frame would fill memory

_log = logging.getLogger(__name__)


class FrameTrajectories(NamedTuple):
    """What ends on a frame: the trajectories kept, and the points of those the camera made."""

    kept: Trajectories
    by_camera: Floats
    pixels: Pixels
    camera: Homography  # from the frame before


class _Step(NamedTuple):
    after: View
    flows: list[Floats]
    warped: list[Floats]
    integrals: list[Floats]
    camera: Homography


def extract_trajectories(
    frames: Iterable[Pixels],
    *,
    boxes: Iterable[Floats] | None = None,
    threads: int | None = None,
    **settings: Any,
) -> Trajectories:
    """The trajectories of RGB uint8 (H, W, 3) frames. If there are none, a warning says why.

    `boxes` has, for each frame, its people as (N, 4) of left, top, right and bottom, in place of
    the person model's. The other keywords, such as `preset`, are those of `Settings`. For long
    clips, `stream_trajectories` holds nothing back.
    """
    chosen, parts, shape = Settings(**settings), [], (0, 0)
    with opencv_threads(1):
        for ending in stream_trajectories(frames, chosen, boxes=boxes, threads=threads):
            parts.append(ending.kept)
            shape = ending.pixels.shape[:2]
    found = Trajectories.joined([_nothing(chosen), *parts])
    if not len(found):
        _log.warning("the clip %s", why_none(chosen, len(parts), *shape))
    return found


def why_none(settings: Settings, frames: int, height: int, width: int) -> str:
    """Why a clip has no trajectories, to follow its name."""
    if frames <= settings.length:
        return f"has no trajectories: one takes {settings.length + 1} frames, and it has {frames}."
    if not settings.sizes(width, height):
        return f"has no trajectories: at {width}x{height} it is smaller than a `patch`."
    return "has no trajectories: nothing in it moves, other than with the camera."


def stream_trajectories(
    frames: Iterable[Pixels],
    settings: Settings,
    *,
    first: int = 0,
    boxes: Iterable[Floats] | None = None,
    threads: int | None = None,
) -> Iterator[FrameTrajectories]:
    """An `FrameTrajectories` for each frame, whose numbers begin at `first`. Threads change no result."""
    threads, checked = thread_budget(threads), _checked(frames)
    if (opening := next(checked, None)) is None:
        return
    nothing = _nothing(settings)
    yield FrameTrajectories(nothing, nothing.points, opening, np.eye(3))
    if not (sizes := settings.sizes(opening.shape[1], len(opening))):
        yield from (
            FrameTrajectories(nothing, nothing.points, frame, np.eye(3)) for frame in checked
        )
        return
    coarseness = 4 if settings.preset == "fast" else 1 if opening.size <= 3 * _EXACT_PIXELS else 2
    block = math.gcd(settings.patch // settings.cells, coarseness)

    def describe(pair: tuple[View, View, list[Floats], Floats]) -> _Step:
        before, after, flows, people = pair
        camera, warped = np.eye(3), flows
        if settings.warp or settings.drop:
            camera = camera_between(before, after, flows[0], people)
            warped = warped_flows(before, after, flows, camera)
        described = warped if settings.warp else flows
        integrals = [
            integrate(*scale, block) for scale in zip(before.grays, described, strict=True)
        ]
        return _Step(after, flows, warped, integrals, camera)

    stage = partial(_stage, threads=threads, pixels=opening.size // 3)
    start = look(opening, sizes, settings)
    views = chain([start], stage(lambda frame: look(frame, sizes, settings), checked))
    pairs = stage(lambda pair: (*pair, flows_between(*pair)), pairwise(views))
    trackers = [ScaleTracker(settings) for _ in sizes]
    _sample(trackers, start)
    for index, step in enumerate(stage(describe, _with_people(pairs, boxes, settings)), 1):
        yield _finish(trackers, step, block, first + index, settings)
        if index % settings.refresh == 0:
            _sample(trackers, step.after)


def _stage(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int, pixels: int
) -> Iterator[Result]:
    """One of three steps that overlap. A thread each beats pools, which fight over the GIL."""
    room = max(1, _WAITING_PIXELS // pixels)
    ahead = map_ahead(function, items, max(1, min(threads // 2, room)))
    return run_ahead(ahead, 0 if threads == 1 else min(room, _MOST_WAITING))


def _checked(frames: Iterable[Pixels]) -> Iterator[Pixels]:
    if isinstance(frames, str) or not isinstance(frames, Iterable):
        raise UsageError("frames must be arrays; figureground.media.open_clip reads a file.")
    shape = None
    for frame in frames:
        check_same_size(frame := as_frame(frame, "each frame"), shape := shape or frame.shape)
        yield frame.copy()  # a camera may reuse its buffer


def _with_people(
    pairs: Iterator[tuple[View, View, list[Floats]]],
    boxes: Iterable[Floats] | None,
    settings: Settings,
) -> Iterator[tuple[View, View, list[Floats], Floats]]:
    wanted = settings.preset == "fast" if settings.people is None else settings.people
    if boxes is None and wanted and (settings.warp or settings.drop):
        tracker = BoxTracker(PersonModel())
        return ((*pair, tracker.update(pair[0].pixels, pair[2][0])) for pair in pairs)
    given = (
        np.asarray(one, np.float32).reshape(-1, 4)
        for one in chain(() if boxes is None else boxes, repeat(_NOBODY))
    )
    return ((*pair, np.vstack(both)) for pair, both in zip(pairs, pairwise(given), strict=False))


def _sample(trackers: list[ScaleTracker], view: View) -> None:
    for tracker, textured in zip(trackers, view.textured, strict=True):
        tracker.sample(textured)


def _finish(
    trackers: list[ScaleTracker], step: _Step, block: int, number: int, settings: Settings
) -> FrameTrajectories:
    parts, dropped = [], []
    for scale, tracker in enumerate(trackers):
        ended = tracker.advance(step.flows[scale], step.warped[scale], step.integrals[scale], block)
        if scale and not len(ended):
            continue
        factor = np.float32(2 ** (scale / 2))
        points, steps = (factor * part for part in tracker.paths(ended))
        verdicts = judge(points, steps)
        is_dropped = verdicts == BY_CAMERA
        kept = np.flatnonzero((verdicts == KEPT) | (is_dropped & (not settings.drop)))
        dropped.append(points[is_dropped & settings.drop])
        steps = steps[kept] if settings.warp else np.diff(points[kept], axis=1)
        parts.append(
            (np.full(len(kept), factor), points[kept], steps, tracker.histograms(ended[kept]))
        )
    joined = (np.concatenate(part) for part in zip(*parts, strict=True))
    return FrameTrajectories(
        Trajectories.described(number, *joined),
        np.concatenate(dropped),
        step.after.pixels,
        step.camera,
    )


def _nothing(settings: Settings) -> Trajectories:
    shapes = (
        (),
        (settings.length + 1, 2),
        (settings.length, 2),
        (settings.temporal_cells, settings.cells**2, BINS),
    )
    return Trajectories.described(0, *(np.empty((0, *shape), np.float32) for shape in shapes))
