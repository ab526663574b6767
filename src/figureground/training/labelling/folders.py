"""Labelling whole folders, a process a core. A photo that has its label is passed over."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import torch

from figureground._core.errors import UsageError
from figureground._core.threads import thread_budget
from figureground._core.types import Progress
from figureground.training.composites.library import pictures_in
from figureground.training.labelling.labels import label_path, own_mask, read_photo, write_label
from figureground.training.labelling.poses import PoseLabeller

if TYPE_CHECKING:
    from figureground.training.labelling.labeller import Labeller


def label_folders(
    folders: list[Path],
    labels: Path,
    mediapipe: Path | None,
    threads: int | None,
    progress: Progress,
    outliner: Path | None = None,
) -> list[tuple[Path, Path]]:
    """Each photo with its own mask or else its label, which is made in `labels` if it is missing.

    `progress` counts the photos that are labelled. With an `outliner`, a person model, the labels
    are a `PoseLabeller`'s, and are kept apart so that no network learns outlines from them.
    """
    labels = labels / "poses" if outliner else labels
    photos = [path for path in pictures_in(folders) if not path.stem.endswith("_mask")]
    by_label = {
        own_mask(photo) if own_mask(photo).exists() else label_path(labels, photo): photo
        for photo in photos
    }
    labelled = [(by_label[label], label) for label in sorted(by_label)]
    missing = [(photo, label) for photo, label in labelled if not label.exists()]
    if not missing:
        return labelled
    if mediapipe is None:
        raise UsageError(
            f"{missing[0][0]}: has no label in {labels} yet; to label photos, give `mediapipe` "
            "the Python of an environment that has mediapipe==0.10.21."
        )
    pool = ProcessPoolExecutor(thread_budget(threads), multiprocessing.get_context("spawn"))
    try:
        results = pool.map(partial(_label, mediapipe, outliner), missing)
        for done, _ in enumerate(results, len(labelled) - len(missing) + 1):
            progress(done, done / len(labelled))
    finally:
        pool.shutdown(cancel_futures=True)
    return labelled


def _label(mediapipe: Path, outliner: Path | None, paths: tuple[Path, Path]) -> None:
    photo, label = paths
    write_label(label, _labeller(mediapipe, outliner).label(read_photo(photo)))


@cache
def _labeller(mediapipe: Path, outliner: Path | None) -> Labeller | PoseLabeller:
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    if outliner:
        return PoseLabeller(mediapipe, outliner)
    from figureground.training.labelling.labeller import Labeller  # transformers is slow to load

    return Labeller(mediapipe)
