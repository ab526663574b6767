"""Mixtures of five full-covariance Gaussians, in which each colour belongs to one of them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from figureground._core.jit import kernel
from figureground._core.types import Floats, Pixels

COMPONENTS = 5
_LEAST_VARIANCE = 4.0  # without it, a burnt-out sky would be infinitely likely
_NEVER = 1e6  # the cost under a Gaussian of no weight
_RUN = 256

Doubles = NDArray[np.float64]


class Mixture(NamedTuple):
    """Weights (5,), means (5, 3) and covariances (5, 3, 3); a weight may be zero."""

    weights: Doubles
    means: Doubles
    covariances: Doubles

    @classmethod
    def of(cls, colours: Pixels) -> "Mixture":
        """Fit to (N, 3) colours by splitting the widest cluster (Orchard and Bouman, 1991)."""
        owners = np.zeros(len(colours), np.uint8)
        for new in range(1, COMPONENTS):
            mixture = cls._from_owners(colours, owners)
            spreads, axes = np.linalg.eigh(mixture.covariances)
            widest = int((spreads[:, 2] * np.sqrt(mixture.weights)).argmax())
            axis = axes[widest, :, 2]
            beyond = colours @ axis.astype(np.float32) > mixture.means[widest] @ axis + 1e-3
            owners[beyond & (owners == widest)] = new
        return cls._from_owners(colours, owners).refitted(colours)

    def refitted(self, colours: Pixels) -> "Mixture":
        """One round of giving each colour to its likeliest Gaussian and fitting those again."""
        return self._from_owners(colours, self._assign(colours)[1]) if len(colours) else self

    def costs(self, colours: Pixels) -> Floats:
        """The negative log likelihood of (N, 3) colours, less a constant."""
        return self._assign(colours)[0]

    def _assign(self, colours: Pixels) -> tuple[Floats, Pixels]:
        used = self.weights > 0
        precisions = np.linalg.inv(np.where(used[:, None, None], self.covariances, np.eye(3)))
        offsets = -np.log(np.where(used, self.weights, 1)) - np.linalg.slogdet(precisions)[1] / 2
        forms = precisions.reshape(-1, 9)[:, [0, 4, 8, 1, 2, 5]] * [0.5, 0.5, 0.5, 1, 1, 1]
        terms = np.column_stack(
            [self.means, forms * used[:, None], np.where(used, offsets, _NEVER)]
        )
        costs, owners = np.empty(len(colours), np.float32), np.empty(len(colours), np.uint8)
        _assign(colours.ravel(), terms.astype(np.float32), costs, owners)
        return costs, owners

    @classmethod
    def _from_owners(cls, colours: Pixels, owners: Pixels) -> "Mixture":
        moments = _moments(colours.ravel(), owners).astype(float)
        counts = np.maximum(moments[:, :1], 1)
        means = moments[:, 1:4] / counts
        products = (moments[:, [4, 7, 8, 7, 5, 9, 8, 9, 6]] / counts).reshape(-1, 3, 3)
        covariances = products - means[:, :, None] * means[:, None] + _LEAST_VARIANCE * np.eye(3)
        return cls(moments[:, 0] / max(len(colours), 1), means, covariances)


@kernel
def _assign(pixels: Pixels, terms: Floats, costs: Floats, owners: Pixels) -> None:
    planes = np.empty((3, _RUN), np.float32)
    red, green, blue = planes[0], planes[1], planes[2]
    for start in range(0, len(costs), _RUN):
        run, best, owner = pixels[3 * start :], costs[start : start + _RUN], owners[start:]
        for i in range(len(best)):
            red[i], green[i], blue[i] = run[3 * i], run[3 * i + 1], run[3 * i + 2]
            best[i] = 1e30
        for k in range(COMPONENTS):
            mean_r, mean_g, mean_b, rr, gg, bb, rg, rb, gb, offset = terms[k]
            for i in range(len(best)):
                r, g, b = red[i] - mean_r, green[i] - mean_g, blue[i] - mean_b
                cost = offset + r * (rr * r + rg * g + rb * b) + g * (gg * g + gb * b) + bb * b * b
                owner[i] = np.uint8(k) if cost < best[i] else owner[i]
                best[i] = min(cost, best[i])


@kernel
def _moments(pixels: Pixels, owners: Pixels) -> NDArray[np.int64]:
    sums = np.zeros((COMPONENTS, 10), np.int64)
    for i in range(len(owners)):
        r, g, b = np.int64(pixels[3 * i]), np.int64(pixels[3 * i + 1]), np.int64(pixels[3 * i + 2])
        for place, term in enumerate(
            (np.int64(1), r, g, b, r * r, g * g, b * b, r * g, r * b, g * b)
        ):
            sums[owners[i], place] += term
    return sums
