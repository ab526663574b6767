"""Mixtures of five full-covariance Gaussians, in which each colour belongs to one of them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from figureground._core.jit import kernel
from figureground._core.types import Floats, Pixels

COMPONENTS = 5  # the paper's K
_LEAST_VARIANCE = 4.0  # levels squared, or a burnt-out sky would be infinitely likely; by hand
_UNUSED_COST = 1e6  # the cost under a Gaussian of no weight
_CHUNK = 256  # colours at once, which stay in the processor's cache

Doubles = NDArray[np.float64]


class Mixture(NamedTuple):
    """A Gaussian mixture model (GMM) of colours.

    Attributes
    ----------
    weights, means, covariances
        float64 (5,), (5, 3) and (5, 3, 3), in levels of 0..255. A weight may be zero.
    """

    weights: Doubles
    means: Doubles
    covariances: Doubles

    @classmethod
    def fit(cls, colours: Pixels) -> Mixture:
        """Fit to (N, 3) colours by splitting the widest cluster (Orchard and Bouman, 1991)."""
        components = np.zeros(len(colours), np.uint8)
        for new in range(1, COMPONENTS):
            mixture = cls._from_components(colours, components)
            variances, axes = np.linalg.eigh(mixture.covariances)
            widest = int((variances[:, 2] * np.sqrt(mixture.weights)).argmax())
            axis = axes[widest, :, 2]
            beyond = colours @ axis.astype(np.float32) > mixture.means[widest] @ axis + 1e-3
            components[beyond & (components == widest)] = new
        return cls._from_components(colours, components).refitted(colours)

    def refitted(self, colours: Pixels) -> Mixture:
        """One round of giving each colour to its likeliest Gaussian and fitting those again."""
        return self._from_components(colours, self._assign(colours)[1]) if len(colours) else self

    def costs(self, colours: Pixels) -> Floats:
        """The negative log likelihood of (N, 3) colours, less a constant."""
        return self._assign(colours)[0]

    def _assign(self, colours: Pixels) -> tuple[Floats, Pixels]:
        used = self.weights > 0
        precisions = np.linalg.inv(np.where(used[:, None, None], self.covariances, np.eye(3)))
        offsets = -np.log(np.where(used, self.weights, 1)) - np.linalg.slogdet(precisions)[1] / 2
        forms = precisions.reshape(-1, 9)[:, [0, 4, 8, 1, 2, 5]] * [0.5, 0.5, 0.5, 1, 1, 1]
        terms = np.column_stack(
            [self.means, forms * used[:, None], np.where(used, offsets, _UNUSED_COST)]
        )
        costs = np.empty(len(colours), np.float32)
        components = np.empty(len(colours), np.uint8)
        _assign(colours.ravel(), terms.astype(np.float32), costs, components)
        return costs, components

    @classmethod
    def _from_components(cls, colours: Pixels, components: Pixels) -> Mixture:
        moments = _moments(colours.ravel(), components).astype(float)
        counts = np.maximum(moments[:, :1], 1)
        means = moments[:, 1:4] / counts
        products = (moments[:, [4, 7, 8, 7, 5, 9, 8, 9, 6]] / counts).reshape(-1, 3, 3)
        covariances = products - means[:, :, None] * means[:, None] + _LEAST_VARIANCE * np.eye(3)
        return cls(moments[:, 0] / max(len(colours), 1), means, covariances)


class ColourModels(NamedTuple):
    """The colours of both sides of a cut.

    Attributes
    ----------
    background, foreground
        A `Mixture` each.
    bias
        Energy in favour of the foreground at each pixel, which keeps it from shrinking to nothing.
    """

    background: Mixture
    foreground: Mixture
    bias: float = 0

    def log_odds(self, colours: Pixels) -> Floats:
        """The log likelihood ratio of foreground to background, for uint8 (N, 3) colours."""
        return self.background.costs(colours) - self.foreground.costs(colours)


@kernel
def _assign(pixels: Pixels, terms: Floats, costs: Floats, components: Pixels) -> None:
    planes = np.empty((3, _CHUNK), np.float32)
    red, green, blue = planes[0], planes[1], planes[2]
    for start in range(0, len(costs), _CHUNK):
        chunk = pixels[3 * start :]
        best = costs[start : start + _CHUNK]
        component = components[start:]
        for i in range(len(best)):
            red[i], green[i], blue[i] = chunk[3 * i], chunk[3 * i + 1], chunk[3 * i + 2]
            best[i] = 1e30
        for k in range(COMPONENTS):
            mean_r, mean_g, mean_b, rr, gg, bb, rg, rb, gb, offset = terms[k]
            for i in range(len(best)):
                r, g, b = red[i] - mean_r, green[i] - mean_g, blue[i] - mean_b
                cost = offset + r * (rr * r + rg * g + rb * b) + g * (gg * g + gb * b) + bb * b * b
                component[i] = np.uint8(k) if cost < best[i] else component[i]
                best[i] = min(cost, best[i])


@kernel
def _moments(pixels: Pixels, components: Pixels) -> NDArray[np.int64]:
    sums = np.zeros((COMPONENTS, 10), np.int64)
    for i in range(len(components)):
        r, g, b = np.int64(pixels[3 * i]), np.int64(pixels[3 * i + 1]), np.int64(pixels[3 * i + 2])
        terms = (np.int64(1), r, g, b, r * r, g * g, b * b, r * g, r * b, g * b)
        for place, term in enumerate(terms):
            sums[components[i], place] += term
    return sums
