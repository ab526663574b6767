"""The distance beyond which a walker is nobody in the gallery."""

import numpy as np
from numpy.typing import NDArray

from figureground._core.types import Floats
from figureground.gait.strips import CROWD, StripMatcher

# 3% of generated strangers in rough masks come this close to one enrolled walk;
# `benchmarks/gait.py` measures it.
_ALONE = 0.35
_FOLDS = 12
_PROBES = 100
# So few samples understate how close a stranger can come; the margin is set on generated walkers.
_NEAREST_SHARE, _MARGIN, _DOUBT = 0.05, 0.9, 1.5


def calibrate(energies: Floats, owners: NDArray[np.int64]) -> float:
    """A threshold for `StripMatcher` that few strangers pass.

    Enrolled people play the strangers, each against a gallery that was fitted without them.
    """
    people = int(owners.max()) + 1
    if people == 1:
        return _ALONE
    if people <= CROWD:
        matcher = StripMatcher(energies, owners)
        apart = matcher.distances(energies)
        apart[np.arange(len(owners)), owners] = np.inf
        # Too few to tell what is typical, so a stranger must come much closer than any of them.
        return float(min(0.8 * apart.min(), _ALONE if people < CROWD else np.inf))
    folds, nearest = np.random.default_rng(0).permutation(people)[owners] % _FOLDS, []
    for fold in np.unique(folds):
        rest = np.unique(owners[folds != fold], return_inverse=True)[1]
        matcher = StripMatcher(energies[folds != fold], rest)
        nearest += matcher.distances(energies[folds == fold][:_PROBES]).min(1).tolist()
        if len(nearest) >= _PROBES:
            break
    margin = min(_MARGIN, 1 - _DOUBT / len(nearest))
    return margin * float(np.quantile(nearest, _NEAREST_SHARE))
