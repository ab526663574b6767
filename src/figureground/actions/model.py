"""A trained action model. Using one needs no scikit-learn, which takes a second to import."""

from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from figureground._core.archive import read_archive
from figureground._core.errors import InputError, UsageError
from figureground._core.types import Floats, PathLike
from figureground.actions.fisher import Vocabulary
from figureground.actions.settings import Preset
from figureground.actions.trajectories import DESCRIPTORS, Trajectories

Sums = list[NDArray[np.float64]]

LEAST_TRAJECTORIES = 10  # fewer are noise, and would still be given a label
KIND, VERSION = "action model", 1


class ActionModel:
    """The parameters and the fitted arrays of an `ActionClassifier`."""

    classes_: np.ndarray
    coef_: Floats
    intercept_: np.ndarray
    vocabularies_: list[Vocabulary]

    def __init__(
        self,
        components: int | None = None,
        C: float = 100.0,
        preset: Preset = "fast",
        random_state: int = 0,
        threads: int | None = None,
    ) -> None:
        self.components, self.C, self.preset = components, C, preset
        self.random_state, self.threads = random_state, threads

    def sums(self, trajectories: Trajectories) -> Sums:
        """Statistics that can be added up, descriptor by descriptor, over the parts of a clip."""
        parts = [getattr(trajectories, name) for name in DESCRIPTORS]
        if [part.shape[1] for part in parts] != [len(one.centre) for one in self.vocabularies_]:
            raise UsageError(
                "these trajectories have other settings than those that were trained on."
            )
        return [one.sums(part) for one, part in zip(self.vocabularies_, parts, strict=True)]

    def margins(self, sums: Sums) -> np.ndarray:
        """Each class's margin for added-up `sums`; above zero speaks for it."""
        return self.coef_ @ self._vector(sums) + self.intercept_

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Read what `save` wrote."""
        settings, arrays = read_archive(Path(path), KIND, VERSION)
        try:
            model = cls(**settings)
            model.classes_, model.coef_, model.intercept_ = (
                arrays[key] for key in ("classes", "coef", "intercept")
            )
            model.vocabularies_ = [
                Vocabulary(*(arrays[f"{name}_{part}"] for part in Vocabulary._fields))
                for name in DESCRIPTORS
            ]
            model.margins([one.sums(one.centre[None]) for one in model.vocabularies_]).reshape(
                len(model.classes_)
            )
        except (KeyError, TypeError, ValueError, IndexError) as error:
            raise InputError(f"{path}: is damaged; train it again.") from error
        return model

    def _vector(self, sums: Sums) -> Floats:
        return np.concatenate(
            [one.fisher_vector(part) for one, part in zip(self.vocabularies_, sums, strict=True)]
        )
