"""Training an action model on labelled clips, and labelling clips with it."""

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
from figureground._core.types import PathLike, Progress
from figureground.actions import Settings
from figureground.actions.model import LEAST_TRAJECTORIES, ActionModel, Sums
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
    """The model's file, its classes, the clips that it learned from, and those left out."""

    output: Path
    classes: list[str]
    clips: int
    left_out: list[Path]


@dataclass(frozen=True)
class Prediction:
    """A stretch of a clip in seconds, and each class's margin, best first; above 0 is for it.

    Where next to nothing moves there is no label, and `reason` says why.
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
    """Train on a folder of class folders, or on a CSV: its "train" split, if it has one.

    Trajectories wait in a hidden folder beside `output` until the model is written, so a run that
    was stopped goes on from there. `jobs`, `cluster` and `threads` are as for
    `figureground.run_batch`; only the extraction is spread.
    """
    from figureground.actions.classifier import ActionClassifier  # predicting spares its import

    source, runner = Path(clips), Runner(jobs, threads, cluster)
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
    window: float | None = None,
    fps: float = 25,
    threads: int | None = None,
) -> list[Prediction]:
    """One prediction for the whole clip, or one for every `window` seconds of it."""
    if window is not None and not 0.1 <= window < 1e9:
        raise UsageError(f"`window` must be 0.1 seconds or more, not {window}.")
    known = model if isinstance(model, ActionModel) else _load_model(Path(model))
    clip, settings = open_clip(source, fps=fps), Settings(known.preset)
    predictions: list[Prediction] = []
    gathering: dict[int, tuple[int, Sums]] = {}
    times: list[float] = []  # of the frames that a trajectory spans
    frames, end = 0, 0.0

    def settle(until: int) -> None:
        for number in range(len(predictions), until):
            count, sums = gathering.pop(number, (0, []))
            first, last = (number * window, (number + 1) * window) if window else (0.0, end)
            if count < LEAST_TRAJECTORIES:
                predictions.append(
                    Prediction(first, last, None, {}, too_few(clip, settings, frames, count))
                )
                continue
            margins = known.margins(sums)
            scores = {str(known.classes_[at]): float(margins[at]) for at in np.argsort(-margins)}
            predictions.append(Prediction(first, last, next(iter(scores)), scores))

    with opencv_threads(1):
        for ended, frame in frame_trajectories(clip, settings, thread_budget(threads)):
            frames, end = frames + 1, float(frame.time + frame.duration)
            times = [*times[-settings.length :], float(frame.time)]
            # A trajectory belongs to the moment of its middle.
            number = int(times[len(times) // 2] / window) if window else 0
            settle(number)
            if len(ended.kept):
                count, sums = gathering.get(number, (0, []))
                more = known.sums(ended.kept)
                gathering[number] = count + len(ended.kept), [*map(np.add, sums, more)] or more
        settle(number + 1)
    predictions[-1] = replace(predictions[-1], end=end)
    return predictions
