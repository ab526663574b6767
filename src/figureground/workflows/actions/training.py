"""Training an action model on labelled clips."""

import shutil
from concurrent.futures import Executor
from dataclasses import dataclass
from pathlib import Path

from figureground._core.errors import FiguregroundError, InputError
from figureground._core.files import remove_drafts, staged
from figureground._core.times import Time
from figureground._core.types import PathLike, Progress
from figureground.actions import Settings
from figureground.actions.classifier import ActionClassifier
from figureground.actions.settings import Preset
from figureground.actions.sizes import WORKING_SIDE
from figureground.batch.discovery import labelled_clips
from figureground.batch.runner import Runner
from figureground.files.lists import Labelled, trimmed
from figureground.files.targets import Target
from figureground.workflows.actions.store import extract_all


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


def train_actions(
    clips: PathLike,
    output: PathLike,
    *,
    preset: Preset = "fast",
    components: int | None = None,
    start: Time = 0,
    end: Time | None = None,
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
    start, end
        The part to read of each clip for which a CSV gives no times.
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
    source = Path(clips)
    runner = Runner(jobs, threads, cluster)
    listed = trimmed(labelled_clips(source), start, end)
    listed = [clip for clip in listed if clip.split in ("train", "training")] or listed
    check_classes(listed, source)
    target = Target(Path(output), None)
    target.check([source, *(clip.path for clip in listed)], overwrite)
    store = target.path.with_name(f".{target.path.name}.clips")
    remove_drafts(target.path)
    with staged(target.path) as draft:
        found = extract_all(listed, Settings(preset), store, runner, progress)
        usable = [clip for clip in listed if clip.part in found]
        try:
            check_classes(usable, source)
            model = ActionClassifier(
                components,
                preset=preset,
                threads=None if cluster else threads,
                least_side=WORKING_SIDE,
            )
            model.fit([found[clip.part] for clip in usable], [clip.label for clip in usable])
        except FiguregroundError:
            shutil.rmtree(store, ignore_errors=True)
            raise
        model.save(draft)
    shutil.rmtree(store, ignore_errors=True)
    left_out = [clip.path for clip in listed if clip.part not in found]
    return TrainingReport(target.path, model.classes_.tolist(), len(usable), left_out)


def check_classes(clips: list[Labelled], source: Path) -> None:
    """Refuse clips that leave nothing to tell apart."""
    if len({clip.label for clip in clips}) < 2:
        raise InputError(
            f"{source}: has usable clips of fewer than two classes; add another class."
        )
