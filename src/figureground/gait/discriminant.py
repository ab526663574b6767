"""Regularised discriminant analysis in the range of the total scatter (Li and Wang, 2016)."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.decomposition import PCA
from sklearn.metrics import pairwise_distances_argmin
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

    References
    ----------
    Li and Wang, Computer Engineering and Design 37(5), 2016, as docs/gait.md reads it.

    Examples
    --------
    >>> model = RegularisedDiscriminant().fit(np.eye(4), ["a", "a", "b", "b"])
    >>> print(model.predict([[0, 0, 1, 1]]))
    ['b']
    """

    def __init__(self, regularisation: float = 1.0) -> None:
        self.regularisation = regularisation

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from samples (N, features) and their classes."""
        samples, labels = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(labels)
        self.classes_, indices, counts = np.unique(labels, return_inverse=True, return_counts=True)
        pca = PCA(svd_solver="full")
        with np.errstate(invalid="ignore"):  # samples that are all alike have no variance to share
            reduced = pca.fit_transform(samples)
        largest = pca.singular_values_[0]
        rank = max(1, int(np.count_nonzero(pca.singular_values_ > 1e-8 * largest)))
        reduced = reduced[:, :rank]
        means = np.zeros((len(counts), rank))
        np.add.at(means, indices, reduced / counts[indices, None])
        residuals = reduced - means[indices]
        scatter, directions = np.linalg.eigh(residuals.T @ residuals)
        # With one sample a class there is no scatter within, and this becomes PCA.
        floor = 1e-9 * (largest**2 + 1e-9)
        typical = scatter.sum() / max(1, np.count_nonzero(scatter > floor))
        whitening = directions / np.sqrt(
            scatter.clip(0) + max(self.regularisation * typical, floor)
        )
        between = np.sqrt(counts)[:, None] * means @ whitening
        discriminants = np.linalg.svd(between, full_matrices=False).Vh[: max(1, len(counts) - 1)]
        projection = whitening @ discriminants.T
        self.centre_ = pca.mean_
        self.components_ = projection.T @ pca.components_[:rank]
        self.means_ = means @ projection
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        """The samples' coordinates along the discriminants."""
        check_is_fitted(self)
        return (validate_data(self, X, reset=False) - self.centre_) @ self.components_.T

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The class whose mean is nearest."""
        nearest = pairwise_distances_argmin(self.transform(X), self.means_)
        return self.classes_[nearest]
