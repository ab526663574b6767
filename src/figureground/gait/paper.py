"""Li and Wang's method: discriminants of the energy image and of its leg region, combined."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from figureground._core.errors import UsageError
from figureground._core.types import Floats
from figureground.gait.rhythm import KNEE
from figureground.gait.silhouettes import HEIGHT, WIDTH

Part = Callable[[Floats], Floats]


def whole(energies: Floats) -> Floats:
    """The energy images as they are."""
    return energies


def leg_region(energies: Floats) -> Floats:
    """The paper's "region bounded by legs", which we read as the rows from the knee down.

    Parameters
    ----------
    energies
        Gait energy images, (..., 64, 48).

    Returns
    -------
    array (..., 18, 48)
        A view of them.

    References
    ----------
    Li and Wang, Computer Engineering and Design 37(5), 2016.

    Examples
    --------
    >>> leg_region(find_walks(Walker(0).masks())[0].energy).shape
    (18, 48)
    """
    energies = np.asarray(energies)
    if energies.shape[-2:] != (HEIGHT, WIDTH):
        raise UsageError(f"`energies` must be (..., 64, 48), as Walk.energy, not {energies.shape}.")
    return energies[..., KNEE:, :]


class PaperMatcher:
    """Distances from energy images (N, H, W) to each person's mean, for `labels` from 0 up."""

    def __init__(
        self,
        energies: Floats,
        labels: NDArray[np.int64],
        parts: Sequence[Part] = (whole, leg_region),
    ) -> None:
        # scikit-learn takes a second to import, which the default method need not pay.
        from figureground.gait.discriminant import RegularisedDiscriminant

        self._parts = [
            (part, RegularisedDiscriminant().fit(_flat(part(energies)), labels)) for part in parts
        ]

    def distances(self, energies: Floats) -> Floats:
        """(probes, people)."""
        squares = []
        for part, model in self._parts:
            probes = model.transform(_flat(part(energies)))
            means = model.means_
            squared = (probes**2).sum(1)[:, None] + (means**2).sum(1) - 2 * probes @ means.T
            squares.append(squared.clip(0) / (np.mean(means**2) + 1e-12))  # each part at unit RMS
        return np.sqrt(np.sum(squares, 0), dtype=np.float32)


def _flat(images: Floats) -> Floats:
    return images.reshape(len(images), -1)
