"""Training an action model on labelled clips, and labelling clips with it."""

import os
import shutil
from collections.abc import Generator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from figureground._core.caching import cached_by_file
from figureground._core.errors import FiguregroundError, InputError, UsageError
from figureground._core.files import remove_drafts, staged
from figureground._core.threads import opencv_threads, thread_budget
from figureground._core.times import Time, as_seconds
from figureground._core.types import PathLike, Progress
from figureground.actions import Settings
from figureground.actions.fisher import Statistics
from figureground.actions.model import LEAST_TRAJECTORIES, ActionModel, margins, statistics_of
from figureground.actions.settings import Preset
from figureground.batch.attempts import Attempt
from figureground.batch.discovery import all_clips, labelled_clips
from figureground.batch.runner import Runner
from figureground.files.lists import Labelled
from figureground.files.targets import Target
from figureground.media import open_clip
from figureground.workflows.actions.store import extract_all, frame_trajectories, too_few

_load_model = cached_by_file(ActionModel.load)


@dataclass(frozen=True)
class TrainingReport:
    """The result of `train_actions`.

    Attributes
    ----------
    output, classes
        The model's file, and the labels that it can give.
    clips
        How many it learned from.
    left_out
        Those that could not be read, or in which nothing moves.
    """

    output: Path
    classes: list[str]
    clips: int
    left_out: list[Path]


@dataclass(frozen=True)
class Prediction:
    """The action in a stretch of a clip.

    Attributes
    ----------
    start, end
        In seconds.
    label
        The best class, or None where next to nothing moves.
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


def train_actions(
    clips: PathLike,
    output: PathLike,
    *,
    preset: Preset = "fast",
    components: int | None = None,
    jobs: int | None = None,
    cluster: Executor | str | None = None,
    overwrite: bool = False,
    threads: int | None = None,
    progress: Progress | None = None,
) -> TrainingReport:
    """Train a `figureground.actions.ActionClassifier` on labelled clips, and write it to a file.

    Trajectories wait in a hidden folder beside `output` until the model is written, so a run that
    was stopped goes on from there.

    Parameters
    ----------
    clips
        A folder of class folders, or a CSV: its "train" split, if it has one.
    output, overwrite
        The model's file, and whether it may be replaced.
    preset, components
        As for `ActionClassifier`, which also cites the papers.
    jobs, cluster, threads
        As for `run_batch`; only the extraction is spread.
    progress
        Called with the number of clips extracted, and their share of all.

    Returns
    -------
    TrainingReport

    Examples
    --------
    >>> figureground.train_actions("clips", "moves.npz", jobs=1).classes
    ['jump', 'wave']
    """
    from figureground.actions.classifier import ActionClassifier  # predicting spares its import

    source = Path(clips)
    runner = Runner(jobs, threads, cluster)
    listed = labelled_clips(source)
    listed = [clip for clip in listed if clip.split in ("train", "training")] or listed
    check_classes(listed, source)
    target = Target(Path(output), None)
    target.check([source, *(clip.path for clip in listed)], overwrite)
    store = target.path.with_name(f".{target.path.name}.clips")
    remove_drafts(target.path)
    with staged(target.path) as draft:
        found = extract_all(listed, Settings(preset), store, runner, progress)
        usable = [clip for clip in listed if clip.path in found]
        try:
            check_classes(usable, source)
            model = ActionClassifier(
                components, preset=preset, threads=None if cluster else threads
            )
            model.fit([found[clip.path] for clip in usable], [clip.label for clip in usable])
        except FiguregroundError:
            shutil.rmtree(store, ignore_errors=True)
            raise
        model.save(draft)
    shutil.rmtree(store, ignore_errors=True)
    left_out = [clip.path for clip in listed if clip.path not in found]
    return TrainingReport(target.path, model.classes_.tolist(), len(usable), left_out)


def check_classes(clips: list[Labelled], source: Path) -> None:
    """Refuse clips that leave nothing to tell apart."""
    if len({clip.label for clip in clips}) < 2:
        raise InputError(
            f"{source}: has usable clips of fewer than two classes; add another class."
        )


def predict_each(
    model: Path,
    inputs: Sequence[Path],
    runner: Runner,
    window: float | None,
    fps: float,
    progress: Progress,
) -> Generator[tuple[Path, Attempt[list[Prediction]]]]:
    """`predict_actions` for many inputs."""
    _load_model(model)  # a wrong file is refused once, before the work
    predict = partial(predict_actions, runner.locate(model), window=window, fps=fps)
    return runner.map(predict, all_clips(inputs), progress)


def predict_actions(
    model: PathLike | ActionModel,
    source: PathLike,
    *,
    window: Time | None = None,
    fps: float = 25,
    threads: int | None = None,
) -> list[Prediction]:
    """Label the action in a clip.

    Parameters
    ----------
    model
        A file from `train_actions`, or a fitted `figureground.actions.ActionClassifier`.
    source
        A video or a folder of frames.
    window
        Label every so many seconds, given as a number or as text such as "0:02".
    fps
        The frame rate of a folder of images.
    threads
        The cores to use; by default all.

    Returns
    -------
    list of Prediction
        One for each `window`, or one for the whole clip.

    Examples
    --------
    >>> _ = figureground.train_actions("clips", "moves.npz", jobs=1)
    >>> figureground.predict_actions("moves.npz", "clips/wave/1.mp4")[0].label
    'wave'
    """
    if not isinstance(source, str | os.PathLike):
        raise UsageError("`source` must be a path; ActionClassifier.predict takes frames.")
    seconds = None if window is None else as_seconds(window)
    if seconds is not None and not 0.1 <= seconds < 1e9:
        raise UsageError(f"`window` must be 0.1 seconds or more, not {window}.")
    known = model if isinstance(model, ActionModel) else _load_model(Path(model))
    if not hasattr(known, "coef_"):
        raise UsageError("`model` has not been trained; call its fit first.")
    clip = open_clip(source, fps=fps)
    settings = Settings(known.preset)
    predictions: list[Prediction] = []
    open_windows: dict[int, tuple[int, list[Statistics]]] = {}  # each with its trajectories' count
    times: list[float] = []  # of the frames that a trajectory spans
    frames = 0
    end = 0.0

    def close_windows(until: int) -> None:
        for number in range(len(predictions), until):
            count, total = open_windows.pop(number, (0, []))
            first, last = (number * seconds, (number + 1) * seconds) if seconds else (0.0, end)
            if count < LEAST_TRAJECTORIES:
                reason = too_few(clip, settings, frames, count)
                predictions.append(Prediction(first, last, None, {}, reason))
                continue
            found = margins(known, total)
            scores = {str(known.classes_[at]): float(found[at]) for at in np.argsort(-found)}
            predictions.append(Prediction(first, last, next(iter(scores)), scores))

    with opencv_threads(1):
        for ended, frame in frame_trajectories(clip, settings, thread_budget(threads)):
            frames += 1
            end = float(frame.time + frame.duration)
            times = [*times[-settings.length :], float(frame.time)]
            # A trajectory belongs to the moment of its middle.
            number = int(times[len(times) // 2] / seconds) if seconds else 0
            close_windows(number)
            if len(ended.kept):
                count, total = open_windows.get(number, (0, []))
                more = statistics_of(known, ended.kept)
                open_windows[number] = count + len(ended.kept), [*map(np.add, total, more)] or more
        close_windows(number + 1)
    predictions[-1] = replace(predictions[-1], end=end)
    return predictions
