"""GrabCut: an object cut out of a photo, from a box and strokes."""

from figureground.cutout.cutting import GrabCut, grabcut
from figureground.cutout.mixtures import ColourModels, Mixture
from figureground.cutout.opencv import (
    GC_BGD,
    GC_EVAL,
    GC_EVAL_FREEZE_MODEL,
    GC_FGD,
    GC_INIT_WITH_MASK,
    GC_INIT_WITH_RECT,
    GC_PR_BGD,
    GC_PR_FGD,
    grabCut,
)
from figureground.cutout.people import person_in_box
from figureground.cutout.soft import soften
from figureground.cutout.strokes import Patch, Stroke

__all__ = [
    "GC_BGD",
    "GC_EVAL",
    "GC_EVAL_FREEZE_MODEL",
    "GC_FGD",
    "GC_INIT_WITH_MASK",
    "GC_INIT_WITH_RECT",
    "GC_PR_BGD",
    "GC_PR_FGD",
    "ColourModels",
    "GrabCut",
    "Mixture",
    "Patch",
    "Stroke",
    "grabCut",
    "grabcut",
    "person_in_box",
    "soften",
]
