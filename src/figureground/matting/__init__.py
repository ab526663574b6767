"""Background Matting: alpha and foreground colour from a frame and a plate of the empty scene."""

from figureground.matting.matte import Matte
from figureground.matting.matter import Matter
from figureground.matting.model import MattingModel
from figureground.matting.plate import merge_plate
from figureground.matting.refining import CoarseFrame

__all__ = ["CoarseFrame", "Matte", "Matter", "MattingModel", "merge_plate"]
