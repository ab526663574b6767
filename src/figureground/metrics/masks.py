"""The measures of the CDnet benchmark (Goyette et al., 2012)."""

from dataclasses import dataclass

import numpy as np

from figureground._core.checks import as_mask, white_level
from figureground._core.types import Mask, Pixels

# Midway between CDnet's labels: 0 and 50 are background, 85 and 170 unscored, 255 foreground.
_BACKGROUND_BELOW, _FOREGROUND_ABOVE = 68, 212


@dataclass(frozen=True)
class MaskCounts:
    """Pixels by outcome. Add the counts of a video's frames, then read its `measures`."""

    true_positives: int = 0
    false_positives: int = 0
    false_negatives: int = 0
    true_negatives: int = 0

    def __add__(self, other: "MaskCounts") -> "MaskCounts":
        return MaskCounts(*map(sum, zip(vars(self).values(), vars(other).values(), strict=True)))

    @property
    def measures(self) -> dict[str, float | None]:
        """CDnet's seven; `pwc` is the percentage of wrong pixels. None stands for 0 / 0."""
        hit, extra, missed, clear = vars(self).values()
        ratios = {
            "f": (2 * hit, 2 * hit + extra + missed),
            "precision": (hit, hit + extra),
            "recall": (hit, hit + missed),
            "specificity": (clear, clear + extra),
            "fpr": (extra, clear + extra),
            "fnr": (missed, hit + missed),
            "pwc": (100 * (extra + missed), hit + extra + missed + clear),
        }
        return {name: part / whole if whole else None for name, (part, whole) in ratios.items()}


def mask_counts(mask: Mask, truth: Pixels | Mask) -> MaskCounts:
    """Compare a bool (H, W) mask with a truth of 0 and 1, or a uint8 one of CDnet's labels."""
    mask = as_mask(mask, truth.shape, "mask")
    labels = truth * (255 // white_level(truth))
    figure, ground = labels > _FOREGROUND_ABOVE, labels < _BACKGROUND_BELOW
    hit, extra = int(np.count_nonzero(mask & figure)), int(np.count_nonzero(mask & ground))
    return MaskCounts(
        hit, extra, int(np.count_nonzero(figure)) - hit, int(np.count_nonzero(ground)) - extra
    )
