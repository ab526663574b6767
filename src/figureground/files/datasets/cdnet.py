"""The folder layout of the CDnet benchmark."""

import re
from pathlib import Path

from figureground._core.errors import InputError


def is_sequence(folder: Path) -> bool:
    """Whether `folder` is one of CDnet's videos."""
    return (folder / "groundtruth").is_dir()


def sequences_in(folder: Path) -> list[Path]:
    """The videos in a video's own folder, a category's, or the whole data set's."""
    truths = (path for depth in ("", "*/", "*/*/") for path in folder.glob(depth + "groundtruth"))
    return sorted(path.parent for path in truths if path.is_dir())


def frames_of(source: Path) -> Path:
    """The folder of frames of one of CDnet's videos; any other source as it is."""
    return source / "input" if is_sequence(source) and (source / "input").is_dir() else source


def scored_frames(sequence: Path) -> tuple[int, int] | None:
    """The first and last frame that count, from 1, if the video's folder says."""
    path = sequence / "temporalROI.txt"
    if not path.exists():
        return None
    numbers = re.findall(r"-?\d+(?:\.\d+)?", path.read_text("utf-8-sig", "replace"))
    if len(numbers) != 2 or not 1 <= float(numbers[0]) <= float(numbers[1]):
        raise InputError(f"{path}: must hold the first and last frame, such as 470 1700, in UTF-8.")
    return round(float(numbers[0])), round(float(numbers[1]))
