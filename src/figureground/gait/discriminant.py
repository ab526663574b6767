"""Regularised discriminant analysis in the range of the total scatter (Li and Wang, 2016)."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.metrics import euclidean_distances
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data


class RegularisedDiscriminant(ClassifierMixin, TransformerMixin, BaseEstimator):
    """Linear discriminants for more features than samples, with a minimum-distance classifier.

    Parameters
    ----------
    regularisation
        Added to the within-class scatter, in units of its trace over its rank.

    Attributes
    ----------
    classes_, means_
        The classes, and the mean of each after `transform`.
    """

    def __init__(self, regularisation: float = 1.0) -> None:
        self.regularisation = regularisation

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from samples (N, features) and their classes."""
        samples, labels = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(labels)
        self.classes_, owners, counts = np.unique(labels, return_inverse=True, return_counts=True)
        self.centre_ = samples.mean(0)
        left, values, axes = np.linalg.svd(samples - self.centre_, full_matrices=False)
        rank = max(1, int(np.count_nonzero(values > 1e-8 * values[0])))
        reduced, means = left[:, :rank] * values[:rank], np.zeros((len(counts), rank))
        np.add.at(means, owners, reduced / counts[owners, None])
        apart = reduced - means[owners]
        spreads, turns = np.linalg.eigh(apart.T @ apart)
        # With one sample a class there is no scatter within, and this becomes PCA.
        floor = 1e-9 * (values[0] ** 2 + 1e-9)
        typical = spreads.sum() / max(1, np.count_nonzero(spreads > floor))
        whitening = turns / np.sqrt(spreads.clip(0) + max(self.regularisation * typical, floor))
        between = np.linalg.svd(np.sqrt(counts)[:, None] * means @ whitening, full_matrices=False)[
            2
        ]
        leading = whitening @ between[: max(1, len(counts) - 1)].T
        self.components_, self.means_ = (axes[:rank].T @ leading).T, means @ leading
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        """The samples' coordinates along the discriminants."""
        check_is_fitted(self)
        return (validate_data(self, X, reset=False) - self.centre_) @ self.components_.T

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The class whose mean is nearest."""
        nearest = euclidean_distances(self.transform(X), self.means_).argmin(1)
        return self.classes_[nearest]
