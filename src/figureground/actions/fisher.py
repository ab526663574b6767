"""PCA, a diagonal Gaussian mixture and Fisher vectors (Perronnin et al., 2010)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from figureground._core.types import Floats

Statistics = NDArray[np.float64]

_ROWS_AT_ONCE = 4096  # to bound memory
# Chosen by hand.
_EM_ITERATIONS = 12
_LEAST_VARIANCE = 0.01  # of a Gaussian, where the whitened descriptors have a variance of 1
_WHITENING_FLOOR = 1e-4  # of the largest variance, added to each so that noise is not blown up
_LEAST_LOG_POSTERIOR = -40  # smaller posteriors would be denormal, which is slow


class Vocabulary(NamedTuple):
    """A projection to half the size, and a mixture of K Gaussians there."""

    centre: Floats
    axes: Floats
    weights: Floats
    means: Floats
    variances: Floats

    @classmethod
    def fit(cls, rows: np.ndarray, components: int, rng: np.random.Generator) -> Vocabulary:
        """Fit to sampled descriptors: whitening PCA, then expectation-maximisation (EM)."""
        from sklearn.decomposition import PCA  # predicting spares its import

        rows = rows.astype(np.float32)
        centre = rows.mean(0)
        rows -= centre
        pca = PCA(min(max(1, len(centre) // 2), len(rows)), svd_solver="covariance_eigh")
        with np.errstate(invalid="ignore"):  # rows that are all alike have no variance to share
            pca.fit(rows)
        variances = pca.explained_variance_
        axes = pca.components_.T / np.sqrt(variances + _WHITENING_FLOOR * variances[0] + 1e-12)
        weights = np.full(components, 1 / components, np.float32)
        means = rows[rng.choice(len(rows), components, replace=False)] @ axes
        fitted = cls(np.zeros_like(centre), axes, weights, means, np.ones_like(means))
        # The E step is `statistics`, which works in blocks. scikit-learn's GaussianMixture holds
        # all posteriors at once: with 256 Gaussians, nine times the memory and over twice the time.
        for _ in range(_EM_ITERATIONS):
            statistics = fitted.statistics(rows)
            counts = statistics[:, :1] + 1e-3
            means, squares = np.hsplit(statistics[:, 1:] / counts, 2)
            fitted = fitted._replace(
                weights=(counts[:, 0] / counts.sum()).astype(np.float32),
                means=means.astype(np.float32),
                variances=np.maximum(squares - means**2, _LEAST_VARIANCE).astype(np.float32),
            )
        return fitted._replace(centre=centre)

    def statistics(self, rows: np.ndarray) -> Statistics:
        """(K, 1 + 2D): each Gaussian's sufficient statistics of order 0, 1 and 2. They add up."""
        precisions = 1 / self.variances
        offsets = (np.log(precisions) - self.means**2 * precisions).sum(1) / 2
        offsets += np.log(self.weights)
        form = np.column_stack([offsets, self.means * precisions, -precisions / 2])
        total = np.zeros(form.shape)
        for first in range(0, len(rows), _ROWS_AT_ONCE):
            block = rows[first : first + _ROWS_AT_ONCE].astype(np.float32)
            reduced = (block - self.centre) @ self.axes
            terms = np.hstack([np.ones((len(reduced), 1), np.float32), reduced, reduced**2])
            posteriors = terms @ form.T
            posteriors -= posteriors.max(1, keepdims=True)
            np.exp(np.maximum(posteriors, _LEAST_LOG_POSTERIOR, out=posteriors), out=posteriors)
            total += posteriors.T @ (terms / posteriors.sum(1, keepdims=True))
        return total

    def fisher_vector(self, statistics: Statistics) -> Floats:
        """The gradients by means and variances, after power and L2 normalisation."""
        counts = statistics[:, :1]
        first, second = np.hsplit(statistics[:, 1:], 2)
        by_mean = (first - counts * self.means) / np.sqrt(self.variances)
        squares = second - 2 * self.means * first + counts * self.means**2
        by_variance = (squares / self.variances - counts) / 2**0.5
        gradients = (np.hstack([by_mean, by_variance]) / np.sqrt(self.weights)[:, None]).ravel()
        rooted = np.sign(gradients) * np.sqrt(np.abs(gradients))
        return (rooted / (np.linalg.norm(rooted) + 1e-12)).astype(np.float32)
