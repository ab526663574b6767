"""From trajectories to an action label: Fisher vectors and linear SVMs."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC
from sklearn.utils.validation import check_is_fitted

from figureground._core.archive import write_archive
from figureground._core.errors import InputError, UsageError
from figureground._core.threads import map_ahead, thread_budget
from figureground._core.types import Floats, Mask, PathLike, Pixels
from figureground.actions.extraction import checked_frames, extract_trajectories
from figureground.actions.fisher import Vocabulary
from figureground.actions.model import (
    KIND,
    LEAST_TRAJECTORIES,
    VERSION,
    ActionModel,
    fisher_vector,
    peak_activity,
    statistics_of,
)
from figureground.actions.sizes import WORKING_SIDE, scaled
from figureground.actions.trajectories import DESCRIPTORS, Trajectories

Clips = Sequence[Trajectories | Iterable[Pixels]]

# The paper's: 256 Gaussians, fitted to 256,000 trajectories.
_MOST_GAUSSIANS = 256
_ROWS_A_GAUSSIAN = 1000
# Chosen by hand.
_LEAST_ROWS = 300  # trajectories that a Gaussian needs
_FEW_CLIPS = 300  # more have no need of mirror images, and would fill memory with them
_LIKENESS = 0.7  # of a class's similarity to itself, from which its mirror images are like a class
_QUIET_QUANTILE = 0.05  # a clip at it is a quiet example, yet not an odd one
_QUIET_SHARE = 0.25  # of that clip's peak activity; an action is slower at its turns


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
    least_side
        Frames with a shorter side are enlarged to it, at most three times; 0 enlarges none. By
        default it is 240 if `fit` is given frames, and 0 if it is given `Trajectories`.

    References
    ----------
    H. Wang and C. Schmid, "Action Recognition with Improved Trajectories", ICCV 2013.

    F. Perronnin, J. Sanchez and T. Mensink, "Improving the Fisher Kernel for Large-Scale Image
    Classification", ECCV 2010.

    Examples
    --------
    >>> clips = [open_clip("clips/wave/1.mp4"), open_clip("clips/jump/1.mp4")]
    >>> model = ActionClassifier().fit(clips, ["wave", "jump"])
    >>> print(model.predict([open_clip("clips/jump/2.mp4")]))
    ['jump']
    """

    def fit(self, X: Clips, y: ArrayLike) -> Self:
        """Learn from clips and their labels."""
        labels = np.array(np.asarray(y).tolist())  # without objects, which could not be saved
        if labels.shape != (len(X),) or len(np.unique(labels)) < 2:
            raise UsageError("`y` needs one label for each clip, and two classes or more.")
        self.least_side_ = self._least_side_for(X)
        clips = [self._extracted(clip) for clip in X]
        quiet = np.quantile([peak_activity(clip) for clip in clips], _QUIET_QUANTILE)
        self.least_activity_ = float(_QUIET_SHARE * quiet)
        self.classes_ = np.unique(labels)
        self.vocabularies_ = self._fit_vocabularies(clips)
        vectors = self.transform(clips)
        if len(clips) <= _FEW_CLIPS and clips[0].hog.shape[1] == 96:  # of the default cells
            mirrored = self._encode(clips, mirrored=True)
            is_added = _worth_mirroring(vectors, mirrored, labels)
            vectors = np.vstack([vectors, mirrored[is_added]])
            labels = np.append(labels, labels[is_added])
        self.coef_, self.intercept_ = _fit_svms(vectors, labels, self.C)
        return self

    def transform(self, X: Clips) -> Floats:
        """Each clip's Fisher vector."""
        check_is_fitted(self)
        return self._encode(X)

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
        arrays["least_side"] = np.array(self.least_side_)
        arrays["least_activity"] = np.array(self.least_activity_)
        for name, one in zip(DESCRIPTORS, self.vocabularies_, strict=True):
            arrays |= {f"{name}_{part}": value for part, value in one._asdict().items()}
        write_archive(Path(path), KIND, VERSION, self.get_params() | {"threads": None}, arrays)

    def _least_side_for(self, clips: Clips) -> int:
        if self.least_side is None:
            # Frames must later be seen as these trajectories were: at their own size.
            return 0 if any(isinstance(clip, Trajectories) for clip in clips) else WORKING_SIDE
        if not 0 <= self.least_side <= WORKING_SIDE:
            raise UsageError(f"`least_side` must be 0 to {WORKING_SIDE}, not {self.least_side}.")
        return self.least_side

    def _fit_vocabularies(self, clips: list[Trajectories]) -> list[Vocabulary]:
        affordable = min(_MOST_GAUSSIANS, 2 * len(clips), sum(map(len, clips)) / _LEAST_ROWS)
        components = self.components or 2 ** int(np.log2(max(affordable, 2)))
        # Each clip gives as many rows, or the busiest would shape the mixtures.
        each = -(-_ROWS_A_GAUSSIAN * components // len(clips))
        rng = np.random.default_rng(self.random_state)
        picks = [np.sort(rng.permutation(len(clip))[:each]) for clip in clips]
        if not 1 <= components <= sum(map(len, picks)):
            raise UsageError(f"`components` must be 1 to {sum(map(len, clips))} for these clips.")

        def vocabulary(name: str) -> Vocabulary:
            rows = [getattr(clip, name)[some] for clip, some in zip(clips, picks, strict=True)]
            rng = np.random.default_rng(self.random_state)
            return Vocabulary.fit(np.concatenate(rows), components, rng)

        return list(map_ahead(vocabulary, DESCRIPTORS, min(thread_budget(self.threads), 2)))

    def _encode(self, clips: Clips, *, mirrored: bool = False) -> Floats:
        def encode(clip: Trajectories) -> Floats:
            return fisher_vector(self, statistics_of(self, clip.mirrored() if mirrored else clip))

        length = sum(2 * one.means.size for one in self.vocabularies_)
        encoded = map_ahead(encode, map(self._extracted, clips), thread_budget(self.threads))
        return np.fromiter(encoded, np.dtype((np.float32, length)), len(clips))

    def _extracted(self, clip: Any) -> Trajectories:
        if not isinstance(clip, Trajectories):
            frames = (scaled(frame, self.least_side_) for frame in checked_frames(clip))
            clip = extract_trajectories(frames, preset=self.preset, threads=self.threads)
        if len(clip) < LEAST_TRAJECTORIES:
            raise InputError(
                f"a clip has {len(clip)} trajectories, too few to tell its action; leave it out."
            )
        return clip


def _fit_svms(vectors: Floats, labels: np.ndarray, penalty: float) -> tuple[Floats, np.ndarray]:
    """The weights and intercept of each class's linear SVM against the rest."""
    # The vectors are few and long, so the dual problem is the small one.
    svm = SVC(kernel="precomputed", C=penalty)
    classes = np.unique(labels, return_inverse=True)[1]
    machines = OneVsRestClassifier(svm).fit(vectors @ vectors.T, classes).estimators_
    duals = np.zeros((len(machines), len(labels)), np.float32)
    for dual, machine in zip(duals, machines, strict=True):
        dual[machine.support_] = machine.dual_coef_[0]
    intercepts = np.concatenate([machine.intercept_ for machine in machines])
    if len(machines) == 1:  # two classes share one, but a stored model has a row for each
        return np.vstack([-duals, duals]) @ vectors, np.append(-intercepts, intercepts)
    return duals @ vectors, intercepts


def _worth_mirroring(vectors: Floats, mirrored: Floats, labels: np.ndarray) -> Mask:
    """The clips of each class whose mirror images are no other class's, as a swipe's would be.

    So a run is learned both ways round, even if every example of it goes to the left.
    """
    centre = vectors.mean(0)
    classes, owners = np.unique(labels, return_inverse=True)
    means = np.stack([vectors[labels == label].mean(0) for label in classes]) - centre
    found = np.zeros(len(labels), bool)
    for number in np.flatnonzero(np.bincount(owners) > 1):
        own = owners == number
        products = ((one[own] - centre) @ (vectors[own] - centre).T for one in (vectors, mirrored))
        plain, flipped = (one[~np.eye(len(one), dtype=bool)].mean() for one in products)
        rival = np.delete(means @ (mirrored[own].mean(0) - centre), number).max()
        found[own] = flipped > _LIKENESS * plain or rival < _LIKENESS * plain
    return found
