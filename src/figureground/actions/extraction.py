"""Improved dense trajectories (Wang and Schmid, ICCV 2013), as a stream."""

import logging
import math
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, pairwise, repeat
from typing import Any, NamedTuple

import numpy as np

from figureground._core.checks import as_frame, check_same_size
from figureground._core.errors import UsageError
from figureground._core.threads import map_ahead, opencv_threads, run_ahead, thread_budget
from figureground._core.types import Floats, Homography, Pixels
from figureground.actions.histograms import BINS, integrate
from figureground.actions.motion import (
    FrameFeatures,
    camera_between,
    flows_between,
    frame_features,
    warped_flows,
)
from figureground.actions.people import BoxTracker
from figureground.actions.settings import Settings, scale_sizes
from figureground.actions.tracker import ScaleTracker
from figureground.actions.trajectories import (
    BY_CAMERA,
    KEPT,
    Trajectories,
    classify_trajectories,
    from_histograms,
)
from figureground.vision import PersonModel

_NOBODY = np.empty((0, 4), np.float32)
_MOST_WAITING = 16  # frames between two stages; they bridge the pauses in which people are found
_WAITING_PIXELS = 2_000_000  # in all those frames, to bound memory
_FAST_BLOCK = 4  # pixels to which "fast" places its patches
_EXACT_PIXELS = 640 * 480  # histograms at every pixel of a larger frame would fill memory

_log = logging.getLogger(__name__)


class FrameTrajectories(NamedTuple):
    """The trajectories that end on one frame.

    Attributes
    ----------
    kept
        Those that passed every test.
    by_camera
        float32 (N, L + 1, 2): the points of those that were dropped as the camera's motion.
    pixels
        The frame, RGB uint8 (H, W, 3).
    camera
        The (3, 3) homography from the frame before.
    """

    kept: Trajectories
    by_camera: Floats
    pixels: Pixels
    camera: Homography


class _Step(NamedTuple):
    after: FrameFeatures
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
    """The improved dense trajectories of a clip. For long ones, see `stream_trajectories`.

    Parameters
    ----------
    frames
        RGB uint8 (H, W, 3) frames of one size, or a clip from `figureground.media.open_clip`.
    boxes
        For each frame, its people as (N, 4) of left, top, right and bottom, in place of those that
        the person model finds.
    threads
        The cores to use; by default all. They change no result.
    **settings
        Those of `Settings`, such as `preset`.

    Returns
    -------
    Trajectories
        If there are none, a warning says why.

    References
    ----------
    H. Wang and C. Schmid, "Action Recognition with Improved Trajectories", ICCV 2013.

    Examples
    --------
    >>> extract_trajectories(open_clip("clips/wave/1.mp4")).points.shape[1:]
    (16, 2)
    """
    chosen = Settings(**settings)
    parts = []
    shape = (0, 0)
    with opencv_threads(1):
        for frame in stream_trajectories(frames, chosen, boxes=boxes, threads=threads):
            parts.append(frame.kept)
            shape = frame.pixels.shape[:2]
    found = Trajectories.joined([_no_trajectories(chosen), *parts])
    if not len(found):
        _log.warning("the clip %s", why_none(chosen, len(parts), *shape))
    return found


def why_none(settings: Settings, frames: int, height: int, width: int) -> str:
    """Why a clip has no trajectories, to follow its name."""
    if frames <= settings.length:
        return f"has no trajectories: one takes {settings.length + 1} frames, and it has {frames}."
    if not scale_sizes(settings, width, height):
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
    """`extract_trajectories` frame by frame, in memory that does not grow with the clip.

    Parameters
    ----------
    frames, boxes, threads
        As for `extract_trajectories`.
    settings
        A `Settings`.
    first
        The number of the first frame.

    Yields
    ------
    FrameTrajectories
        One for each frame.

    Examples
    --------
    >>> stream = stream_trajectories(open_clip("clips/wave/1.mp4"), Settings())
    >>> next(number for number, frame in enumerate(stream) if len(frame.kept))
    15
    """
    if not isinstance(settings, Settings):
        raise UsageError(f"`settings` must be a Settings, such as Settings(), not {settings!r}.")
    threads = thread_budget(threads)
    checked = checked_frames(frames)
    if (first_frame := next(checked, None)) is None:
        return
    height, width = first_frame.shape[:2]
    nothing = _no_trajectories(settings)
    yield FrameTrajectories(nothing, nothing.points, first_frame, np.eye(3))
    if not (sizes := scale_sizes(settings, width, height)):
        for frame in checked:
            yield FrameTrajectories(nothing, nothing.points, frame, np.eye(3))
        return
    block = (
        _FAST_BLOCK if settings.preset == "fast" else 1 if width * height <= _EXACT_PIXELS else 2
    )
    block = math.gcd(settings.patch // settings.cells, block)

    def describe(pair: tuple[FrameFeatures, FrameFeatures, list[Floats], Floats]) -> _Step:
        before, after, flows, people = pair
        camera = np.eye(3)
        warped = flows
        if settings.warp or settings.drop:
            camera = camera_between(before, after, flows[0], people)
            warped = warped_flows(before, after, flows, camera)
        described = warped if settings.warp else flows
        integrals = [
            integrate(*scale, block) for scale in zip(before.grays, described, strict=True)
        ]
        return _Step(after, flows, warped, integrals, camera)

    stage = partial(_stage, threads=threads, pixels=width * height)
    start = frame_features(first_frame, sizes, settings)
    features = chain([start], stage(lambda frame: frame_features(frame, sizes, settings), checked))
    pairs = stage(lambda pair: (*pair, flows_between(*pair)), pairwise(features))
    trackers = [ScaleTracker(settings) for _ in sizes]
    _sample(trackers, start)
    for index, step in enumerate(stage(describe, _with_people(pairs, boxes, settings)), 1):
        yield _finish(trackers, step, block, first + index, settings)
        if index % settings.refresh == 0:
            _sample(trackers, step.after)


def _stage[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], threads: int, pixels: int
) -> Iterator[Result]:
    """One of three steps that overlap. A thread each beats pools, which fight over the GIL."""
    room = max(1, _WAITING_PIXELS // pixels)
    ahead = map_ahead(function, items, max(1, min(threads // 2, room)))
    return run_ahead(ahead, 0 if threads == 1 else min(room, _MOST_WAITING))


def checked_frames(frames: Iterable[Pixels]) -> Iterator[Pixels]:
    """Copies of RGB frames of one size; anything else is refused."""
    if isinstance(frames, str) or not isinstance(frames, Iterable):
        raise UsageError("`frames` must be arrays; figureground.media.open_clip reads a file.")
    shape = None
    for frame in frames:
        frame = as_frame(frame, "frames")
        shape = shape or frame.shape
        check_same_size(frame, shape)
        yield frame.copy()  # a camera may reuse its buffer


def _with_people(
    pairs: Iterator[tuple[FrameFeatures, FrameFeatures, list[Floats]]],
    boxes: Iterable[Floats] | None,
    settings: Settings,
) -> Iterator[tuple[FrameFeatures, FrameFeatures, list[Floats], Floats]]:
    wanted = settings.preset == "fast" if settings.people is None else settings.people
    if boxes is None and wanted and (settings.warp or settings.drop):
        tracker = BoxTracker(PersonModel())
        return ((*pair, tracker.update(pair[0].pixels, pair[2][0])) for pair in pairs)
    given = (
        np.asarray(one, np.float32).reshape(-1, 4)
        for one in chain(() if boxes is None else boxes, repeat(_NOBODY))
    )
    return ((*pair, np.vstack(both)) for pair, both in zip(pairs, pairwise(given), strict=False))


def _sample(trackers: list[ScaleTracker], features: FrameFeatures) -> None:
    for tracker, textured in zip(trackers, features.textured, strict=True):
        tracker.sample(textured)


def _finish(
    trackers: list[ScaleTracker], step: _Step, block: int, number: int, settings: Settings
) -> FrameTrajectories:
    parts = []
    dropped = []
    for scale, tracker in enumerate(trackers):
        ended = tracker.advance(step.flows[scale], step.warped[scale], step.integrals[scale], block)
        if scale and not len(ended):
            continue
        factor = np.float32(2 ** (scale / 2))
        points, steps = (factor * part for part in tracker.paths(ended))
        kinds = classify_trajectories(points, steps)
        is_dropped = kinds == BY_CAMERA
        kept = np.flatnonzero((kinds == KEPT) | (is_dropped & (not settings.drop)))
        dropped.append(points[is_dropped & settings.drop])
        steps = steps[kept] if settings.warp else np.diff(points[kept], axis=1)
        parts.append(
            (np.full(len(kept), factor), points[kept], steps, tracker.histograms(ended[kept]))
        )
    joined = (np.concatenate(part) for part in zip(*parts, strict=True))
    found = from_histograms(number, *joined)
    return FrameTrajectories(found, np.concatenate(dropped), step.after.pixels, step.camera)


def _no_trajectories(settings: Settings) -> Trajectories:
    histograms = settings.temporal_cells, settings.cells**2, BINS
    shapes = (), (settings.length + 1, 2), (settings.length, 2), histograms
    return from_histograms(0, *(np.empty((0, *shape), np.float32) for shape in shapes))
