"""Gait recognition: walks from masks, and a gallery to tell whose they are."""

from typing import TYPE_CHECKING

from figureground.gait.gallery import Candidate, Gallery
from figureground.gait.paper import leg_region
from figureground.gait.walkers import Walker
from figureground.gait.walks import Walk, find_walks

if TYPE_CHECKING:
    from figureground.gait.discriminant import RegularisedDiscriminant

__all__ = [
    "Candidate",
    "Gallery",
    "RegularisedDiscriminant",
    "Walk",
    "Walker",
    "find_walks",
    "leg_region",
]


def __getattr__(name: str) -> object:
    if name != "RegularisedDiscriminant":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    # It brings scikit-learn, which is slow to import.
    from figureground.gait.discriminant import RegularisedDiscriminant

    return RegularisedDiscriminant
