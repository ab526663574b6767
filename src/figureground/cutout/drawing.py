"""All that a user has said of what to keep in a photo."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from figureground.cutout.corrections import Correction
from figureground.cutout.strokes import Mark


class Drawing(NamedTuple):
    """People and an object, which are kept together, and corrections to the two.

    Attributes
    ----------
    box, strokes
        (x, y, w, h) around the object, and GrabCut's strokes, which may change all of it.
    people
        "all", or an (x, y) on each one who is kept. None is for a drawing of an object alone.
    corrections
        In the order in which they were painted.
    """

    box: Sequence[float] | None = None
    strokes: Sequence[Mark] = ()
    people: Literal["all"] | Sequence[tuple[float, float]] | None = None
    corrections: Sequence[Correction] = ()

    @property
    def marks_object(self) -> bool:
        """Whether GrabCut has anything to find."""
        return self.box is not None or bool(self.strokes) or self.people is None
