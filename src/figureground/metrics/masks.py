"""The measures of the CDnet benchmark (Goyette et al., 2012)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from figureground._core.checks import as_mask, white_level
from figureground._core.errors import UsageError

# Midway between CDnet's labels: 0 and 50 are background, 85 and 170 unscored, 255 foreground.
_BACKGROUND_BELOW, _FOREGROUND_ABOVE = 68, 212


@dataclass(frozen=True)
class MaskCounts:
    """A confusion matrix of pixels. Add the counts of a video's frames, then read its `measures`.

    Attributes
    ----------
    true_positives, false_positives, false_negatives, true_negatives
        Numbers of pixels; positive means foreground.
    """

    true_positives: int = 0
    false_positives: int = 0
    false_negatives: int = 0
    true_negatives: int = 0

    def __add__(self, other: MaskCounts) -> MaskCounts:
        return MaskCounts(*map(sum, zip(vars(self).values(), vars(other).values(), strict=True)))

    @property
    def measures(self) -> dict[str, float | None]:
        """CDnet's seven; `pwc` is the percentage of wrong pixels. None stands for 0 / 0."""
        tp, fp, fn, tn = vars(self).values()
        ratios = {
            "f": (2 * tp, 2 * tp + fp + fn),
            "precision": (tp, tp + fp),
            "recall": (tp, tp + fn),
            "specificity": (tn, tn + fp),
            "fpr": (fp, tn + fp),
            "fnr": (fn, tp + fn),
            "pwc": (100 * (fp + fn), tp + fp + fn + tn),
        }
        return {name: part / whole if whole else None for name, (part, whole) in ratios.items()}


def mask_counts(mask: ArrayLike, truth: ArrayLike) -> MaskCounts:
    """Count the right and wrong pixels of a mask, by CDnet's rules.

    Parameters
    ----------
    mask
        bool (H, W).
    truth
        (H, W) of bools, of 0 and 1, or of CDnet's labels: 0 and 50 (shadow) are background, 85 and
        170 are not scored, and 255 is foreground.

    Returns
    -------
    MaskCounts

    References
    ----------
    N. Goyette et al., "changedetection.net: A New Change Detection Benchmark Dataset", CVPR
    Workshops 2012.

    Examples
    --------
    >>> mask_counts([[True, True, False]], [[255, 0, 0]]).measures["precision"]
    0.5
    """
    truth = np.asarray(truth)
    if truth.ndim != 2 or not truth.size or truth.dtype.kind not in "biu":
        raise UsageError(f"`truth` must be bool or uint8 (H, W), not {truth.dtype} {truth.shape}.")
    mask = as_mask(mask, truth.shape, "mask")
    labels = truth * (255 // white_level(truth))
    figure = labels > _FOREGROUND_ABOVE
    ground = labels < _BACKGROUND_BELOW
    tp, fp = (int(np.count_nonzero(mask & side)) for side in (figure, ground))
    return MaskCounts(
        tp, fp, int(np.count_nonzero(figure)) - tp, int(np.count_nonzero(ground)) - fp
    )
