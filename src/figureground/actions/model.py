"""A trained action model. Using one needs no scikit-learn, which takes a second to import."""

from pathlib import Path
from typing import Self

import numpy as np

from figureground._core.archive import read_archive
from figureground._core.errors import InputError, UsageError
from figureground._core.types import Floats, PathLike
from figureground.actions.fisher import Statistics, Vocabulary
from figureground.actions.settings import Preset
from figureground.actions.trajectories import DESCRIPTORS, Trajectories

LEAST_TRAJECTORIES = 10  # fewer are noise, and would still be given a label
KIND = "action model"
VERSION = 2  # 1 has neither `least_side_` nor `least_activity_`


class ActionModel:
    """The parameters and the fitted arrays of an `ActionClassifier`."""

    classes_: np.ndarray
    coef_: Floats
    intercept_: np.ndarray
    vocabularies_: list[Vocabulary]
    least_side_: int  # pixels to which a shorter side is enlarged
    least_activity_: float  # trajectories under way at once; with fewer there is no action

    def __init__(
        self,
        components: int | None = None,
        C: float = 100.0,
        preset: Preset = "fast",
        random_state: int = 0,
        threads: int | None = None,
        least_side: int | None = None,
    ) -> None:
        self.components = components
        self.C = C
        self.preset = preset
        self.random_state = random_state
        self.threads = threads
        self.least_side = least_side

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Read what `save` wrote."""
        settings, arrays = read_archive(Path(path), KIND, VERSION)
        try:
            model = cls(**settings)
            model.classes_ = arrays["classes"]
            model.coef_ = arrays["coef"]
            model.intercept_ = arrays["intercept"]
            model.least_side_ = int(arrays.get("least_side", 0))
            model.least_activity_ = float(arrays.get("least_activity", 0))
            model.vocabularies_ = [
                Vocabulary(*(arrays[f"{name}_{part}"] for part in Vocabulary._fields))
                for name in DESCRIPTORS
            ]
            trial = [one.statistics(one.centre[None]) for one in model.vocabularies_]
            margins(model, trial).reshape(len(model.classes_))  # fails unless all shapes agree
        except (KeyError, TypeError, ValueError, IndexError) as error:
            raise InputError(f"{path}: is damaged; train it again.") from error
        return model


def shows_action(model: ActionModel, trajectories: int, activity: int) -> bool:
    """Whether footage has enough trajectories to be labelled, in all and under way at once."""
    return trajectories >= LEAST_TRAJECTORIES and activity > model.least_activity_


def peak_activity(trajectories: Trajectories) -> int:
    """The most trajectories that are under way at once."""
    ending = np.bincount(trajectories.frame)
    return int(np.convolve(ending, np.ones(trajectories.points.shape[1], int)).max())


def statistics_of(model: ActionModel, trajectories: Trajectories) -> list[Statistics]:
    """The statistics of each descriptor, which can be added up over the parts of a clip."""
    parts = [getattr(trajectories, name) for name in DESCRIPTORS]
    if [part.shape[1] for part in parts] != [len(one.centre) for one in model.vocabularies_]:
        raise UsageError("these trajectories have other settings than those that were trained on.")
    return list(map(Vocabulary.statistics, model.vocabularies_, parts, strict=True))


def fisher_vector(model: ActionModel, statistics: list[Statistics]) -> Floats:
    """The Fisher vectors of all descriptors, end to end."""
    return np.concatenate(
        list(map(Vocabulary.fisher_vector, model.vocabularies_, statistics, strict=True))
    )


def margins(model: ActionModel, statistics: list[Statistics]) -> np.ndarray:
    """Each class's SVM margin; above zero is in its favour."""
    return model.coef_ @ fisher_vector(model, statistics) + model.intercept_
