"""How well actions are recognised in clips that were not trained on."""

import tempfile
from concurrent.futures import Executor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import average_precision_score

from figureground._core.types import PathLike, Progress
from figureground.actions import Settings
from figureground.actions.classifier import ActionClassifier
from figureground.batch.discovery import labelled_clips
from figureground.batch.runner import Runner
from figureground.files.charts import chart
from figureground.files.datasets.action_splits import with_official_split
from figureground.files.targets import Target
from figureground.workflows.actions.folds import folds_of
from figureground.workflows.actions.recognition import check_classes
from figureground.workflows.actions.store import extract_all

_NO_MARGIN = -1e3


@dataclass(frozen=True)
class ActionScores:
    """`confusion` has a row for each true class, and a last column for clips that got no label."""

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
    jobs: int | None = None,
    cluster: Executor | str | None = None,
    overwrite: bool = False,
    threads: int | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> ActionScores:
    """Train and test on a folder of class folders or a CSV. A clip without a label counts as wrong.

    `splits` is a folder of UCF's or HMDB51's split files, of which number `split` is used. `plot`
    names a .png for the confusion matrix. The other keywords are those of `Settings`.
    """
    source, runner, chosen = Path(clips), Runner(jobs, threads, cluster), Settings(**settings)
    listed = labelled_clips(source)
    listed = listed if splits is None else with_official_split(listed, Path(splits), split)
    check_classes(listed, source)
    folds, classes = folds_of(listed, source), sorted({clip.label for clip in listed})
    target = None if plot is None else Target.file(source, plot, [".png"])
    if target:
        target.check([], overwrite)
    truths, margins = [], []
    with tempfile.TemporaryDirectory(prefix="figureground-") as folder:
        found = extract_all([*folds[0][0], *folds[0][1]], chosen, Path(folder), runner, progress)
        for train, test in folds:
            check_classes(train := [clip for clip in train if clip.path in found], source)
            model = ActionClassifier(
                components, preset=chosen.preset, threads=None if cluster else threads
            )
            model.fit([found[clip.path] for clip in train], [clip.label for clip in train])
            for clip in test:
                truths.append(classes.index(clip.label))
                margins.append(np.full(len(classes), _NO_MARGIN))
                if clip.path in found:
                    margins[-1][np.isin(classes, model.classes_)] = model.margins(
                        model.sums(found[clip.path])
                    )
    table, confusion = np.array(margins), np.zeros((len(classes), len(classes) + 1), int)
    np.add.at(
        confusion, (np.array(truths), np.where(table.max(1) > _NO_MARGIN, table.argmax(1), -1)), 1
    )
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
        axes, shares = figure.subplots(), confusion / confusion.sum(1, keepdims=True).clip(1)
        axes.imshow(shares, "Blues", vmin=0, vmax=1)
        axes.set_xticks(range(len(classes) + 1), [*classes, "(no label)"], rotation=60, ha="right")
        axes.set_yticks(range(len(classes)), classes)
        axes.set(xlabel="found", ylabel="true")
        for row, column in np.argwhere(confusion):
            colour = "white" if shares[row, column] > 0.5 else "black"
            axes.text(column, row, confusion[row, column], ha="center", va="center", color=colour)
