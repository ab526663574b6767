"""Labelling the action in a clip, or the actions along a long one."""

import logging
import os
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from pathlib import Path

import numpy as np

from figureground._core.caching import cached_by_file
from figureground._core.errors import UsageError
from figureground._core.threads import opencv_threads, thread_budget
from figureground._core.times import Time, as_seconds
from figureground._core.types import PathLike, Progress
from figureground.actions import Settings
from figureground.actions.model import ActionModel, margins, shows_action
from figureground.actions.windows import (
    TimedTrajectories,
    Window,
    overlapping_margins,
    windows_of,
)
from figureground.batch.attempts import Attempt
from figureground.batch.discovery import all_clips
from figureground.batch.runner import Runner
from figureground.files.tables import Cell
from figureground.media import Excerpt, open_clip
from figureground.vision.shots import ShotDetector, Transition
from figureground.workflows.actions.store import frame_trajectories, too_few
from figureground.workflows.answers import AnswerTable, table_for

NONE = "none"  # the label of a stretch without an action, wherever text is needed

_WINDOW = 1.0  # seconds: a cycle of most repeated movements
_STEPS_A_WINDOW = 5
_MOST_STEPS_A_WINDOW = 100  # each is held in memory, with up to a megabyte of statistics
_SHORTEST_TIME = 0.1  # seconds

_load_model = cached_by_file(ActionModel.load)
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Prediction:
    """The action in a stretch of a clip.

    Attributes
    ----------
    start, end
        In seconds.
    label
        The best class, or None where too little moves.
    scores
        Each class's SVM margin, best first; above zero is in its favour.
    reason
        Why there is no label, or None.
    """

    start: float
    end: float
    label: str | None
    scores: dict[str, float]
    reason: str | None = None


def predict_actions(
    model: PathLike | ActionModel,
    source: PathLike,
    *,
    window: Time | None = None,
    step: Time | None = None,
    table: PathLike | None = None,
    start: Time = 0,
    end: Time | None = None,
    fps: float = 25,
    overwrite: bool = False,
    threads: int | None = None,
) -> list[Prediction]:
    """Label the action in a clip or, with `step` or `table`, divide it into labelled segments.

    Parameters
    ----------
    model
        A file from `train_actions`, or a fitted `figureground.actions.ActionClassifier`.
    source
        A video or a folder of frames.
    window
        The seconds that are judged together, as a number or as text such as "0:02". Given alone,
        it labels each such stretch in turn. For segments it is 1 by default.
    step
        The seconds between overlapping windows; by default a fifth of `window`.
    table, overwrite
        A .csv or .json file for the segments, and whether it may be replaced.
    start, end
        The part to read.
    fps
        The frame rate of a folder of images.
    threads
        The cores to use; by default all.

    Returns
    -------
    list of Prediction
        One for each segment, or each `window`, or the whole clip. Together they cover it.

    Examples
    --------
    >>> _ = figureground.train_actions("clips", "moves.npz", jobs=1)
    >>> figureground.predict_actions("moves.npz", "clips/wave/1.mp4")[0].label
    'wave'
    """
    if not isinstance(source, str | os.PathLike):
        raise UsageError("`source` must be a path; ActionClassifier.predict takes frames.")
    window, step = _window_and_step(window, step, is_tabled=table is not None)
    known = model if isinstance(model, ActionModel) else _load_model(Path(model))
    if not hasattr(known, "coef_"):
        raise UsageError("`model` has not been trained; call its fit first.")
    target = None if table is None else table_for(Path(source), table)
    if target:
        target.check([Path(source)], overwrite)
    excerpt = Excerpt.between(open_clip(source, fps=fps), start, end)
    settings = Settings(known.preset)
    frames = _timed_trajectories(known, excerpt, thread_budget(threads), heeds_cuts=bool(step))
    with opencv_threads(1), closing(frames):
        windows = windows_of(known, frames, settings.length, step or window)
        if window and step:
            scored = overlapping_margins(known, windows, round(window / step))
            predictions = list(_segments(known, scored))
        else:
            predictions = list(_label_each(known, windows, excerpt))
    if step and not any(one.label for one in predictions):
        _log.warning("%s: shows no action; too little moves in it.", excerpt.clip.path)
    if target:
        _TABLE.write(target, Path(source), predictions)
    return predictions


def predict_each(
    model: Path,
    inputs: Sequence[Path],
    runner: Runner,
    progress: Progress,
    *,
    window: float | None,
    step: float | None,
    table: PathLike | None,
    start: float,
    end: float | None,
    fps: float,
    overwrite: bool,
) -> Generator[tuple[Path, Attempt[list[Prediction]]]]:
    """`predict_actions` for many inputs."""
    window, step = _window_and_step(window, step, is_tabled=table is not None)
    _load_model(model)  # a wrong file is refused once, before the work
    sources = all_clips(inputs)
    place = runner.locate(model)
    predict = partial(
        predict_actions, place, window=window, step=step, start=start, end=end, fps=fps
    )
    attempts = runner.map(predict, sources, progress)
    return attempts if table is None else _TABLE.collecting(table, sources, attempts, overwrite)


def _window_and_step(
    window: Time | None, step: Time | None, *, is_tabled: bool
) -> tuple[float | None, float | None]:
    """Both in seconds, with their defaults. There is a step only if segments are wanted."""
    span = None if window is None else as_seconds(window)
    if span is not None and not _SHORTEST_TIME <= span < np.inf:
        raise UsageError(f"`window` must be {_SHORTEST_TIME} seconds or more, not {window}.")
    if step is None and not is_tabled:
        return span, None
    if step is None:
        span = span or _WINDOW
        return span, span / _STEPS_A_WINDOW
    stride = as_seconds(step)
    span = span or max(_WINDOW, stride)
    shortest = span / _MOST_STEPS_A_WINDOW
    if not shortest <= stride <= span < np.inf:
        raise UsageError(
            f"`step` must be from {shortest:g} to {span:g} seconds for this `window`, not {step}."
        )
    return span, stride


def _timed_trajectories(
    model: ActionModel, excerpt: Excerpt, threads: int, *, heeds_cuts: bool
) -> Generator[TimedTrajectories]:
    settings = Settings(model.preset)
    shots = ShotDetector()
    spoilt = 0  # frames on which trajectories will end that cross a cut
    with closing(frame_trajectories(excerpt, settings, model.least_side_, threads)) as frames:
        for ended, frame in frames:
            is_cut = heeds_cuts and shots.update(frame.pixels) is Transition.CUT
            if is_cut:
                spoilt = settings.length
            kept = ended.kept[:0] if spoilt else ended.kept
            spoilt = max(spoilt - 1, 0)
            until = frame.time + frame.duration
            yield TimedTrajectories(float(frame.time), float(until), kept, is_cut)


def _label_each(
    model: ActionModel, windows: Iterable[Window], excerpt: Excerpt
) -> Iterator[Prediction]:
    frames = 0
    for window in windows:
        frames += window.frames
        if shows_action(model, window.trajectories, window.activity):
            yield _labelled(model, window.start, window.end, margins(model, window.statistics))
        else:
            reason = too_few(excerpt.clip, Settings(model.preset), frames, window.trajectories)
            yield Prediction(window.start, window.end, None, {}, reason)


def _segments(
    model: ActionModel, steps: Iterable[tuple[Window, np.ndarray | None]]
) -> Iterator[Prediction]:
    """Neighbouring steps with one best class as one prediction, with their mean margins."""
    for best, run in groupby(steps, lambda one: None if one[1] is None else one[1].argmax()):
        start = np.inf
        total = np.zeros(len(model.classes_))
        count = 0
        for step, scores in run:
            start = min(start, step.start)
            total += 0 if scores is None else scores
            count += 1
        if best is None:
            yield Prediction(start, step.end, None, {}, "shows too little motion for an action.")
        else:
            yield _labelled(model, start, step.end, total / count)


def _labelled(model: ActionModel, start: float, end: float, found: np.ndarray) -> Prediction:
    scores = {str(model.classes_[at]): float(found[at]) for at in np.argsort(-found)}
    return Prediction(start, end, next(iter(scores)), scores)


def _rows(predictions: list[Prediction]) -> Iterator[list[Cell]]:
    for one in predictions:
        score = round(one.scores[one.label], 3) if one.label else None
        yield [round(one.start, 3), round(one.end, 3), one.label or NONE, score]


_TABLE = AnswerTable(["start", "end", "label", "score"], _rows)
