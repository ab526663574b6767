"""Background subtraction, plates from footage, and a signer's skin."""

from figureground.background.change import ChangeModel
from figureground.background.events import Event, EventFinder
from figureground.background.limbs import Limbs, LimbTracker
from figureground.background.mixture import MixtureSubtractor
from figureground.background.plate import Plate, estimate_plate
from figureground.background.reference import ReferenceSubtractor
from figureground.background.signers import SignerSubtractor
from figureground.background.skin import SkinModel, skin_mask
from figureground.background.subtractor import Subtractor

__all__ = [
    "ChangeModel",
    "Event",
    "EventFinder",
    "LimbTracker",
    "Limbs",
    "MixtureSubtractor",
    "Plate",
    "ReferenceSubtractor",
    "SignerSubtractor",
    "SkinModel",
    "Subtractor",
    "estimate_plate",
    "skin_mask",
]
