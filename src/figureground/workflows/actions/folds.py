"""Which clips to train on and which to test on, with groups kept apart."""

import logging
import re
from pathlib import Path

import numpy as np
from sklearn.model_selection import GroupKFold, StratifiedKFold

from figureground._core.errors import InputError
from figureground.files.lists import Labelled

Fold = tuple[list[Labelled], list[Labelled]]
_MOST_FOLDS = 10  # up to so many groups, each is left out in turn
_FOLDS = 5  # otherwise; scikit-learn's default

_log = logging.getLogger(__name__)


def folds_of(clips: list[Labelled], source: Path) -> list[Fold]:
    """The clips' own train and test splits if they have them, or else folds of whole groups."""
    clips = [clip._replace(group=clip.group or _ucf_group(clip)) for clip in clips]
    train, test = (
        [clip for clip in clips if clip.split.removesuffix("ing") == name]
        for name in ("train", "test")
    )
    if train and test:
        if shared := {clip.group for clip in train} & {clip.group for clip in test} - {""}:
            raise InputError(
                f"{source}: group {min(shared)!r} is in both train and test; move it to one."
            )
        return [(train, test)]
    labels = [clip.label for clip in clips]
    groups = [clip.group or str(clip.path) for clip in clips]
    if any(clip.group for clip in clips):
        count = len(set(groups))
        splitter = GroupKFold(count if count <= _MOST_FOLDS else _FOLDS) if count > 1 else None
    else:
        _log.warning(
            "%s: has no groups, so clips of one scene may be on both sides and flatter it.", source
        )
        count = int(np.unique(labels, return_counts=True)[1].min())
        splitter = (
            StratifiedKFold(min(count, _FOLDS), shuffle=True, random_state=0) if count > 1 else None
        )
    if splitter is None:
        raise InputError(f"{source}: has too few groups or clips to hold any out; add more.")
    parts = splitter.split(clips, labels, groups if isinstance(splitter, GroupKFold) else None)
    return [([clips[at] for at in one], [clips[at] for at in other]) for one, other in parts]


def _ucf_group(clip: Labelled) -> str:
    found = re.fullmatch(r"v_.+_(g\d+)_c\d+", clip.path.stem)
    return found[1] if found else ""
