"""PCA, a diagonal Gaussian mixture and Fisher vectors (Perronnin et al., 2010)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from figureground._core.types import Floats

_ROWS_AT_ONCE = 4096
_ROUNDS = 12


class Vocabulary(NamedTuple):
    """A projection to half the size, and a mixture of K Gaussians there."""

    centre: Floats
    axes: Floats
    weights: Floats
    means: Floats
    variances: Floats

    @classmethod
    def of(cls, rows: np.ndarray, components: int, rng: np.random.Generator) -> "Vocabulary":
        """Fit to sampled rows, by expectation and maximisation in bounded memory."""
        rows = rows.astype(np.float32)
        centre = rows.mean(0)
        rows -= centre
        spreads, axes = np.linalg.eigh((rows.T @ rows).astype(float) / len(rows))
        half = max(1, len(centre) // 2)
        # Whitened, no direction is too faint for the floor on variances.
        axes = (
            axes[:, -half:] / np.sqrt(spreads[-half:].clip(0) + 1e-4 * spreads[-1] + 1e-12)
        ).astype(np.float32)
        starts, ones = (
            rows[rng.choice(len(rows), components, replace=False)] @ axes,
            np.ones((components, half), np.float32),
        )
        fitted = cls(
            np.zeros_like(centre),
            axes,
            np.full(components, 1 / components, np.float32),
            starts,
            ones,
        )
        for _ in range(_ROUNDS):
            sums = fitted.sums(rows)
            counts = sums[:, :1] + 1e-3
            means, squares = np.hsplit(sums[:, 1:] / counts, 2)
            update = counts[:, 0] / counts.sum(), means, np.maximum(squares - means**2, 0.01)
            fitted = cls(*fitted[:2], *(part.astype(np.float32) for part in update))
        return fitted._replace(centre=centre)

    def sums(self, rows: np.ndarray) -> NDArray[np.float64]:
        """(K, 1 + 2D): each Gaussian's share of 1, the rows and their squares. These add up."""
        precisions = 1 / self.variances
        offsets = (
            np.log(self.weights) + (np.log(precisions) - self.means**2 * precisions).sum(1) / 2
        )
        form = np.column_stack([offsets, self.means * precisions, -precisions / 2])
        total = np.zeros(form.shape)
        for first in range(0, len(rows), _ROWS_AT_ONCE):
            reduced = (
                rows[first : first + _ROWS_AT_ONCE].astype(np.float32) - self.centre
            ) @ self.axes
            terms = np.hstack([np.ones((len(reduced), 1), np.float32), reduced, reduced**2])
            shares = terms @ form.T
            shares -= shares.max(1, keepdims=True)
            # Denormal shares would slow everything down.
            np.exp(np.maximum(shares, -40, out=shares), out=shares)
            total += shares.T @ (terms / shares.sum(1, keepdims=True))
        return total

    def fisher_vector(self, sums: NDArray[np.float64]) -> Floats:
        """The gradients by means and variances, after a signed square root, at unit length."""
        counts, (first, second) = sums[:, :1], np.hsplit(sums[:, 1:], 2)
        by_mean = (first - counts * self.means) / np.sqrt(self.variances)
        by_variance = (
            second - 2 * self.means * first + counts * self.means**2
        ) / self.variances - counts
        gradients = (
            np.hstack([by_mean, by_variance / 2**0.5]) / np.sqrt(self.weights)[:, None]
        ).ravel()
        rooted = np.sign(gradients) * np.sqrt(np.abs(gradients))
        return (rooted / (np.linalg.norm(rooted) + 1e-12)).astype(np.float32)
