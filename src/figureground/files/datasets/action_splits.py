"""Which clips to train on and which to test on, with groups kept apart."""

import logging
import re
from pathlib import Path

import numpy as np
from sklearn.model_selection import GroupKFold, StratifiedKFold

from figureground._core.errors import InputError
from figureground.files.lists import Labelled

Fold = tuple[list[Labelled], list[Labelled]]
_MOST_FOLDS = 10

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
    labels, groups = (
        [clip.label for clip in clips],
        [clip.group or str(clip.path) for clip in clips],
    )
    if any(clip.group for clip in clips):
        count = len(set(groups))
        splitter = GroupKFold(count if count <= _MOST_FOLDS else 5) if count > 1 else None
    else:
        _log.warning(
            "%s: has no groups, so clips of one scene may be on both sides and flatter it.", source
        )
        count = int(np.unique(labels, return_counts=True)[1].min())
        splitter = (
            StratifiedKFold(min(count, 5), shuffle=True, random_state=0) if count > 1 else None
        )
    if splitter is None:
        raise InputError(f"{source}: has too few groups or clips to hold any out; add more.")
    parts = splitter.split(clips, labels, groups if isinstance(splitter, GroupKFold) else None)
    return [([clips[at] for at in one], [clips[at] for at in other]) for one, other in parts]


def with_official_split(clips: list[Labelled], folder: Path, number: int) -> list[Labelled]:
    """The clips that UCF's or HMDB51's split files in `folder` name, marked train or test."""
    named: dict[tuple[str, str], str] = {}
    for split in "train", "test":
        for path in folder.glob(f"{split}list{number:02}.txt"):
            for line in _lines(path):
                clip = Path(re.sub(r"\s+\d+$", "", line).replace("\\", "/"))
                named[clip.parent.name.casefold(), clip.stem.casefold()] = split
    for path in folder.glob(f"*_test_split{number}.txt"):
        for line in _lines(path):
            if found := re.fullmatch(r"(.+?)\s+([12])", line):
                label = path.name.removesuffix(f"_test_split{number}.txt")
                named[label.casefold(), Path(found[1]).stem.casefold()] = (
                    "train" if found[2] == "1" else "test"
                )
    if set(named.values()) != {"train", "test"}:
        raise InputError(
            f"{folder}: has no split {number}, such as trainlist01.txt and testlist01.txt, "
            "or run_test_split1.txt."
        )
    present = {(clip.label.casefold(), clip.path.stem.casefold()): clip for clip in clips}
    if missing := sorted(named.keys() - present.keys()):
        raise InputError(
            f"{folder}: names {len(missing)} clips that are not there, "
            f"such as {'/'.join(missing[0])}."
        )
    return [present[key]._replace(split=split) for key, split in named.items()]


def _lines(path: Path) -> list[str]:
    return [
        line.strip() for line in path.read_text("utf-8-sig", "replace").splitlines() if line.strip()
    ]


def _ucf_group(clip: Labelled) -> str:
    found = re.fullmatch(r"v_.+_(g\d+)_c\d+", clip.path.stem)
    return found[1] if found else ""
