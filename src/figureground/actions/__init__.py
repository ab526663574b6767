"""Improved dense trajectories, and an action classifier on them."""

from typing import TYPE_CHECKING

from figureground.actions.extraction import extract_trajectories, stream_trajectories
from figureground.actions.settings import Settings
from figureground.actions.trajectories import Trajectories

if TYPE_CHECKING:
    from figureground.actions.classifier import ActionClassifier

__all__ = [
    "ActionClassifier",
    "Settings",
    "Trajectories",
    "extract_trajectories",
    "stream_trajectories",
]


def __getattr__(name: str) -> object:
    if name == "ActionClassifier":  # it brings scikit-learn, which is slow to import
        from figureground.actions.classifier import ActionClassifier

        return ActionClassifier
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
