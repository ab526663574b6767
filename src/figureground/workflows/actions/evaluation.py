"""How well actions are recognised in clips that were not trained on."""

import tempfile
from concurrent.futures import Executor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import average_precision_score

from figureground._core.times import Time
from figureground._core.types import PathLike, Progress
from figureground.actions import Settings
from figureground.actions.classifier import ActionClassifier
from figureground.actions.model import margins, peak_activity, shows_action, statistics_of
from figureground.batch.discovery import labelled_clips
from figureground.batch.runner import Runner
from figureground.files.charts import chart
from figureground.files.datasets.action_splits import with_official_split
from figureground.files.lists import trimmed
from figureground.files.targets import Target
from figureground.workflows.actions.folds import folds_of
from figureground.workflows.actions.store import extract_all
from figureground.workflows.actions.training import check_classes

_NO_MARGIN = -1e3  # below any SVM's: for a class that was not trained, or a clip with no label


@dataclass(frozen=True)
class ActionScores:
    """The result of `evaluate_actions`.

    Attributes
    ----------
    clips, folds
        How many clips were tested, and how many models were trained.
    accuracy, mean_average_precision
        In 0..1, over the clips of all folds.
    classes
        Their names, in the order of `confusion`.
    confusion
        A row for each true class, a column for each predicted one, and a last for no label.
    """

    clips: int
    folds: int
    accuracy: float
    mean_average_precision: float
    classes: list[str]
    confusion: list[list[int]]


def evaluate_actions(
    clips: PathLike,
    *,
    splits: PathLike | None = None,
    split: int = 1,
    plot: PathLike | None = None,
    components: int | None = None,
    start: Time = 0,
    end: Time | None = None,
    jobs: int | None = None,
    cluster: Executor | str | None = None,
    overwrite: bool = False,
    threads: int | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> ActionScores:
    """Train and test on labelled clips, with the clips of a group kept on one side.

    Parameters
    ----------
    clips, components, start, end, jobs, cluster, overwrite, threads, progress
        As for `train_actions`. A clip that gets no label counts as wrong.
    splits, split
        A folder of UCF's or HMDB51's split files, and the number of the split. Without, the clips'
        own train and test splits are used, or else cross-validation.
    plot
        A .png to write, of the confusion matrix.
    **settings
        Those of `figureground.actions.Settings`, such as `preset`.

    Returns
    -------
    ActionScores

    Examples
    --------
    >>> figureground.evaluate_actions("clips", jobs=1).confusion
    [[2, 0, 0], [0, 2, 0]]
    """
    source = Path(clips)
    runner = Runner(jobs, threads, cluster)
    chosen = Settings(**settings)
    listed = trimmed(labelled_clips(source), start, end)
    listed = listed if splits is None else with_official_split(listed, Path(splits), split)
    check_classes(listed, source)
    folds = folds_of(listed, source)
    classes = sorted({clip.label for clip in listed})
    target = None if plot is None else Target.file(source, plot, [".png"])
    if target:
        target.check([], overwrite)
    truths = []
    rows = []
    with tempfile.TemporaryDirectory(prefix="figureground-") as folder:
        found = extract_all([*folds[0][0], *folds[0][1]], chosen, Path(folder), runner, progress)
        for train, test in folds:
            train = [clip for clip in train if clip.part in found]
            check_classes(train, source)
            model = ActionClassifier(
                components, preset=chosen.preset, threads=None if cluster else threads
            )
            model.fit([found[clip.part] for clip in train], [clip.label for clip in train])
            for clip in test:
                truths.append(classes.index(clip.label))
                rows.append(np.full(len(classes), _NO_MARGIN))
                own = found.get(clip.part)
                if own and shows_action(model, len(own), peak_activity(own)):
                    statistics = statistics_of(model, own)
                    rows[-1][np.isin(classes, model.classes_)] = margins(model, statistics)
    table = np.array(rows)
    predicted = np.where(table.max(1) > _NO_MARGIN, table.argmax(1), -1)
    confusion = np.zeros((len(classes), len(classes) + 1), int)
    np.add.at(confusion, (np.array(truths), predicted), 1)
    precisions = [
        average_precision_score(np.equal(truths, one), table[:, one]) for one in set(truths)
    ]
    if target:
        _plot(target.path, classes, confusion)
    accuracy = float(confusion.trace() / len(truths))
    return ActionScores(
        len(truths), len(folds), accuracy, float(np.mean(precisions)), classes, confusion.tolist()
    )


def _plot(path: Path, classes: list[str], confusion: np.ndarray) -> None:
    side = min(3 + 0.35 * len(classes), 22)
    with chart(path, side + 0.5, side) as figure:
        axes = figure.subplots()
        shares = confusion / confusion.sum(1, keepdims=True).clip(1)
        axes.imshow(shares, "Blues", vmin=0, vmax=1)
        axes.set_xticks(range(len(classes) + 1), [*classes, "(no label)"], rotation=60, ha="right")
        axes.set_yticks(range(len(classes)), classes)
        axes.set(xlabel="found", ylabel="true")
        for row, column in np.argwhere(confusion):
            colour = "white" if shares[row, column] > 0.5 else "black"
            axes.text(column, row, confusion[row, column], ha="center", va="center", color=colour)
