"""Background subtraction, plates from footage, and a signer's skin."""

from figureground.background.model.change import ChangeModel
from figureground.background.plate.estimation import Plate, estimate_plate
from figureground.background.skin.model import SkinModel, skin_mask
from figureground.background.skin.signers import SignerSubtractor
from figureground.background.subtractor.events import Event, EventFinder
from figureground.background.subtractor.learned import Subtractor
from figureground.background.subtractor.mixture import MixtureSubtractor
from figureground.background.subtractor.reference import ReferenceSubtractor

__all__ = [
    "ChangeModel",
    "Event",
    "EventFinder",
    "MixtureSubtractor",
    "Plate",
    "ReferenceSubtractor",
    "SignerSubtractor",
    "SkinModel",
    "Subtractor",
    "estimate_plate",
    "skin_mask",
]
