"""The official train and test splits of UCF101 and HMDB51."""

import re
from pathlib import Path

from figureground._core.errors import InputError
from figureground.files.lists import Labelled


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
