"""The distance beyond which a walker is nobody in the gallery."""

import numpy as np
from numpy.typing import NDArray

from figureground._core.types import Floats
from figureground.gait.strips import COHORT, StripMatcher

# 3% of generated strangers in rough masks come this close to one enrolled walk;
# `benchmarks/gait.py` measures it.
_DEFAULT_THRESHOLD = 0.35
# So few samples understate how close a stranger can come; the margin is set on generated walkers.
_MARGIN = 0.9
# Chosen by hand.
_FALSE_ACCEPT_RATE = 0.05  # the quantile of the strangers' distances
_SAMPLE_PENALTY = 1.5  # with N distances, the margin is at most 1 less this over N
_SMALL_GALLERY_MARGIN = 0.8  # of the least distance between two enrolled people
_FOLDS = 12
_PROBES = 100  # walks that play strangers


def calibrate(energies: Floats, labels: NDArray[np.int64]) -> float:
    """A threshold for `StripMatcher` that few strangers pass.

    Enrolled people play the strangers, each against a gallery that was fitted without them.
    """
    people = int(labels.max()) + 1
    if people == 1:
        return _DEFAULT_THRESHOLD
    if people <= COHORT:
        matcher = StripMatcher(energies, labels)
        distances = matcher.distances(energies)
        distances[np.arange(len(labels)), labels] = np.inf
        # Too few to tell what is typical, so a stranger must come much closer than any of them.
        threshold = float(_SMALL_GALLERY_MARGIN * distances.min())
        return min(threshold, _DEFAULT_THRESHOLD) if people < COHORT else threshold
    folds = np.random.default_rng(0).permutation(people)[labels] % _FOLDS
    nearest = []
    for fold in np.unique(folds):
        rest = np.unique(labels[folds != fold], return_inverse=True)[1]
        matcher = StripMatcher(energies[folds != fold], rest)
        nearest += matcher.distances(energies[folds == fold][:_PROBES]).min(1).tolist()
        if len(nearest) >= _PROBES:
            break
    margin = min(_MARGIN, 1 - _SAMPLE_PENALTY / len(nearest))
    return margin * float(np.quantile(nearest, _FALSE_ACCEPT_RATE))
