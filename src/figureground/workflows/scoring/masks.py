"""Scoring masks in files by CDnet's rules."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import numpy as np

from figureground._core.checks import white_level
from figureground._core.errors import InputError, UsageError
from figureground._core.threads import map_ahead, thread_budget
from figureground._core.types import PathLike, Pixels
from figureground.files.datasets import cdnet
from figureground.files.masks import gray_frames, paired_frames
from figureground.files.regions import read_region
from figureground.media import read_image
from figureground.media.formats import VIDEO_FORMATS
from figureground.metrics import MaskCounts, mask_counts

_UNSCORED = 85  # CDnet's label for what is outside the region of interest


@dataclass(frozen=True)
class MaskReport:
    """The score of one video's masks.

    Attributes
    ----------
    result
        The file or folder of masks.
    frames
        How many were scored.
    counts
        Their right and wrong pixels; `counts.measures` has the F-measure and the rest.
    category
        The folder that holds one of CDnet's videos, or else "".
    """

    result: Path
    frames: int
    counts: MaskCounts
    category: str = ""


def score_masks(
    result: PathLike,
    truth: PathLike,
    *,
    frames: tuple[int, int] | None = None,
    threads: int | None = None,
) -> list[MaskReport]:
    """Compare masks in files with true ones, by `figureground.metrics.mask_counts`.

    Parameters
    ----------
    result
        The masks. For several videos, a folder with a file or folder named after each.
    truth
        A video, an image, a folder of images, or the folder of a CDnet video, category or data set.
    frames
        The first and last that count, from 1; by default CDnet's, or all.
    threads
        The cores to use; by default all.

    Returns
    -------
    list of MaskReport
        One for each video.

    Examples
    --------
    >>> write_image("truth.png", np.eye(8))
    >>> figureground.score_masks("truth.png", "truth.png")[0].counts.measures["f"]
    1.0
    """
    if isinstance(result, np.ndarray) or isinstance(truth, np.ndarray):
        raise UsageError("`result` and `truth` are paths; metrics.mask_counts takes arrays.")
    result, truth = Path(result), Path(truth)
    if frames and not 1 <= frames[0] <= frames[1]:
        raise UsageError(f"`frames` counts from 1, first to last, so it cannot be {frames}.")
    if cdnet.is_sequence(truth) or not cdnet.sequences_in(truth):
        return [_score_video(result, truth, frames)]
    videos = [(_result_for(one, truth, result), one) for one in cdnet.sequences_in(truth)]
    return list(map_ahead(lambda pair: _score_video(*pair, frames), videos, thread_budget(threads)))


def mean_measures(reports: Sequence[MaskReport]) -> dict[str, float | None]:
    """The mean over categories of the mean over each one's videos, as CDnet ranks methods."""

    def mean(rows: list[dict[str, float | None]]) -> dict[str, float | None]:
        known = {name: [x for row in rows if (x := row[name]) is not None] for name in rows[0]}
        return {name: fmean(values) if values else None for name, values in known.items()}

    categories = defaultdict(list)
    for report in reports:
        categories[report.category].append(report.counts.measures)
    return mean([mean(rows) for rows in categories.values()])


def _result_for(sequence: Path, root: Path, results: Path) -> Path:
    for folder in results / sequence.parent.relative_to(root), results:
        for suffix in "", ".mkv", *VIDEO_FORMATS:
            if (path := folder / (sequence.name + suffix)).exists():
                return path
    raise InputError(
        f"{results}: has no masks for {sequence}; add {sequence.name}.mkv or a folder."
    )


def _score_video(result: Path, truth: Path, frames: tuple[int, int] | None) -> MaskReport:
    frames = frames or cdnet.scored_frames(truth) if cdnet.is_sequence(truth) else frames
    counts = MaskCounts()
    scored = number = 0
    for number, (mask, labels) in enumerate(_pairs(result, truth), 1):
        if frames is None or frames[0] <= number <= frames[1]:
            counts += mask_counts(mask > white_level(mask) // 2, labels)
            scored += 1
    if frames and number < frames[1]:
        raise InputError(f"{truth}: has {number} frames, so frame {frames[1]} cannot be scored.")
    return MaskReport(result, scored, counts, truth.parent.name if cdnet.is_sequence(truth) else "")


def _pairs(result: Path, truth: Path) -> Iterator[tuple[Pixels, Pixels]]:
    if not cdnet.is_sequence(truth):
        yield from paired_frames(result, truth)
        return
    labelled = truth / "groundtruth"
    outline = truth / "ROI.bmp"
    shape = next(gray_frames(labelled)).shape
    # The outline of CDnet's "traffic" has another size; its truth marks the same region anyway.
    fits = outline.exists() and read_image(outline).shape[:2] == shape
    outside = ~read_region(outline, *shape) if fits else None
    for mask, labels in paired_frames(result, labelled):
        if outside is not None:
            labels[outside] = _UNSCORED
        yield mask, labels
