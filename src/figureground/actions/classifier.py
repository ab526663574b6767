"""From trajectories to an action label: Fisher vectors and linear SVMs."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.svm import SVC
from sklearn.utils.validation import check_is_fitted

from figureground._core.archive import write_archive
from figureground._core.errors import InputError, UsageError
from figureground._core.threads import map_ahead, thread_budget
from figureground._core.types import Floats, Mask, PathLike, Pixels
from figureground.actions.extraction import extract_trajectories
from figureground.actions.fisher import Vocabulary
from figureground.actions.model import KIND, LEAST_TRAJECTORIES, VERSION, ActionModel
from figureground.actions.trajectories import DESCRIPTORS, Trajectories

Clips = Sequence[Trajectories | Iterable[Pixels]]

_FEW_CLIPS = 300  # more have no need of mirror images, and would fill memory with them
_MOST_GAUSSIANS = 256
_LEAST_ROWS, _ROWS_A_GAUSSIAN = 300, 1000  # that a Gaussian needs, and that are sampled for it


class ActionClassifier(ActionModel, ClassifierMixin, BaseEstimator):
    """A scikit-learn classifier whose samples are clips: `Trajectories`, or sequences of frames.

    Parameters
    ----------
    components
        Gaussians for each descriptor; by default as many as the data bears, up to 256.
    C
        The one-against-rest SVMs' penalty.
    preset
        How trajectories are extracted from frames.
    random_state, threads
        The seed of sampling, and the cores to use; by default all.
    """

    def fit(self, X: Clips, y: ArrayLike) -> Self:
        """Learn from clips and their labels."""
        labels, threads = np.asarray(y), thread_budget(self.threads)
        labels = np.array(labels.tolist())  # without objects, which could not be saved
        if labels.shape != (len(X),) or len(np.unique(labels)) < 2:
            raise UsageError("training needs one label for each clip, and two classes or more.")
        clips = X if all(isinstance(one, Trajectories) for one in X) else [*map(self._extracted, X)]
        counts = np.array([len(self._extracted(one)) for one in clips])
        # Each clip has an equal say, or the busiest would shape the mixtures.
        borne = min(_MOST_GAUSSIANS, 2 * len(clips), counts.sum() / _LEAST_ROWS)
        components = self.components or 2 ** int(np.log2(max(borne, 2)))
        rng, each = (
            np.random.default_rng(self.random_state),
            -(-_ROWS_A_GAUSSIAN * components // len(clips)),
        )
        picks = [np.sort(rng.permutation(count)[:each]) for count in counts]
        if not 1 <= components <= sum(map(len, picks)):
            raise UsageError(f"there are too few trajectories for {components} components.")

        def vocabulary(name: str) -> Vocabulary:
            rows = [getattr(clip, name)[some] for clip, some in zip(clips, picks, strict=True)]
            return Vocabulary.of(
                np.concatenate(rows), components, np.random.default_rng(self.random_state)
            )

        self.vocabularies_ = list(map_ahead(vocabulary, DESCRIPTORS, min(threads, 2)))
        self.classes_, vectors = np.unique(labels), self.transform(clips)
        if len(clips) <= _FEW_CLIPS and clips[0].hog.shape[1] == 96:  # type: ignore[union-attr]
            encoded = map_ahead(
                lambda one: self._vector(self.sums(self._extracted(one).mirrored())), clips, threads
            )
            mirrored = np.stack(list(encoded))
            either_way = _either_way(vectors, mirrored, labels)
            vectors, labels = (
                np.vstack([vectors, mirrored[either_way]]),
                np.append(labels, labels[either_way]),
            )
        products, mixes, offsets = (
            vectors @ vectors.T,
            np.zeros((len(self.classes_), len(labels)), np.float32),
            [],
        )
        for mix, label in zip(mixes, self.classes_, strict=True):
            machine = SVC(kernel="precomputed", C=self.C).fit(products, labels == label)
            mix[machine.support_] = machine.dual_coef_[0]
            offsets.append(machine.intercept_[0])
        self.coef_, self.intercept_ = mixes @ vectors, np.array(offsets)
        return self

    def transform(self, X: Clips) -> Floats:
        """Each clip's Fisher vector."""
        check_is_fitted(self)
        vectors = np.empty(
            (len(X), sum(2 * one.means.size for one in self.vocabularies_)), np.float32
        )
        encoded = map_ahead(
            lambda one: self._vector(self.sums(one)),
            map(self._extracted, X),
            thread_budget(self.threads),
        )
        for row, vector in zip(vectors, encoded, strict=True):
            row[:] = vector
        return vectors

    def decision_function(self, X: Clips) -> np.ndarray:
        """Margins (clips, classes); for two classes, that of the second alone."""
        margins = self.transform(X) @ self.coef_.T + self.intercept_
        return margins[:, 1] if len(self.classes_) == 2 else margins

    def predict(self, X: Clips) -> np.ndarray:
        """Each clip's label. Raises `InputError` for a clip with next to no trajectories."""
        margins = self.transform(X) @ self.coef_.T + self.intercept_
        return self.classes_[margins.argmax(1)]

    def save(self, path: PathLike) -> None:
        """Write the fitted model as one file, without pickle."""
        check_is_fitted(self)
        arrays = {"classes": self.classes_, "coef": self.coef_, "intercept": self.intercept_}
        for name, one in zip(DESCRIPTORS, self.vocabularies_, strict=True):
            arrays |= {f"{name}_{part}": value for part, value in one._asdict().items()}
        write_archive(Path(path), KIND, VERSION, self.get_params() | {"threads": None}, arrays)

    def _extracted(self, clip: Any) -> Trajectories:
        if not isinstance(clip, Trajectories):
            clip = extract_trajectories(clip, preset=self.preset, threads=self.threads)
        if len(clip) < LEAST_TRAJECTORIES:
            raise InputError(
                f"a clip has {len(clip)} trajectories, too few to tell its action; leave it out."
            )
        return clip


def _either_way(vectors: Floats, mirrored: Floats, labels: np.ndarray) -> Mask:
    """The clips of each class that is done both ways round, unlike a swipe to the left.

    Such a class's mirror images are about as like its other clips as those are like each other.
    """
    centre, found = vectors.mean(0), np.zeros(len(labels), bool)
    for label in np.unique(labels):
        own = labels == label
        plain, turned = (
            (one[own] - centre) @ (vectors[own] - centre).T for one in (vectors, mirrored)
        )
        found[own] = own.sum() > 1 and turned.sum() - turned.trace() > 0.7 * (
            plain.sum() - plain.trace()
        )
    return found
