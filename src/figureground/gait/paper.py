"""Li and Wang's method: discriminants of the energy image and of its leg region, combined."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from figureground._core.types import Floats
from figureground.gait.rhythm import KNEE

Part = Callable[[Floats], Floats]


def whole(energies: Floats) -> Floats:
    """The energy images as they are."""
    return energies


def leg_region(energies: Floats) -> Floats:
    """The region bounded by legs, which we read as the rows of (..., 64, 48) from the knee on."""
    return energies[..., KNEE:, :]


class PaperMatcher:
    """Distances from energy images (N, H, W) to each person's mean, for `owners` from 0 up."""

    def __init__(
        self,
        energies: Floats,
        owners: NDArray[np.int64],
        parts: Sequence[Part] = (whole, leg_region),
    ) -> None:
        # scikit-learn takes a second to import, which the default method need not pay.
        from figureground.gait.discriminant import RegularisedDiscriminant

        self._parts = [
            (part, RegularisedDiscriminant().fit(_flat(part(energies)), owners)) for part in parts
        ]

    def distances(self, energies: Floats) -> Floats:
        """(probes, people)."""
        squares = []
        for part, model in self._parts:
            found, unit = model.transform(_flat(part(energies))), np.mean(model.means_**2) + 1e-12
            apart = (
                (found**2).sum(1)[:, None] + (model.means_**2).sum(1) - 2 * found @ model.means_.T
            )
            squares.append(apart.clip(0) / unit)
        return np.sqrt(np.sum(squares, 0), dtype=np.float32)


def _flat(images: Floats) -> Floats:
    return images.reshape(len(images), -1)
