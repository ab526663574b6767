"""Fitting the general model of skin colour, which is a ratio of two histograms."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from figureground._core.archive import write_archive
from figureground._core.types import Floats, Pixels
from figureground.background.skin.colour_bins import colour_bins, histogram
from figureground.background.skin.model import KIND, VERSION

_DRAWS = 400_000  # colours, each under a random light


def fit_skin(
    skin: Sequence[tuple[Pixels, float]], other: Sequence[tuple[Pixels, float]], output: Path
) -> None:
    """Write a skin model from sets of (N, 3) RGB colours, each with its share of its side."""
    rng = np.random.default_rng(0)
    found = sum(share * _in_any_light(colours, rng) for colours, share in skin)
    rest = sum(share * histogram(colour_bins(colours)) for colours, share in other)
    # Skin is the rarer of the two.
    odds = np.clip(np.log((found + 1e-8) / (rest + 1e-6)), -6, 4) - 1
    sizes = {"skin": [len(one) for one, _ in skin], "other": [len(one) for one, _ in other]}
    write_archive(output, KIND, VERSION, sizes, {"odds": odds.astype(np.float16)})


def _in_any_light(colours: Pixels, rng: np.random.Generator) -> Floats:
    exposure = rng.normal(-0.15, 0.35, (_DRAWS, 1)).clip(-2, 0.4)
    cast = rng.normal(0, 0.04, (_DRAWS, 1)) * [1, 0, -1] + rng.normal(0, 0.012, (_DRAWS, 3))
    lit = rng.choice(colours, _DRAWS) * np.exp(exposure + cast)
    return histogram(colour_bins(lit.clip(0, 255).round().astype(np.uint8)))
