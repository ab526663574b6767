"""What a matte keeps of all that the network finds; `docs/matting.md` has the rule as a table."""

from collections.abc import Callable

import cv2
import numpy as np

from figureground._core.types import Floats, Mask, Pixels
from figureground.matting.blobs import Blob, BlobTracker
from figureground.matting.plate import FittedPlate
from figureground.matting.tiles import ALPHA_TOLERANCE
from figureground.vision.people.regions import LARGE
from figureground.vision.resample import at_scale, enlarge
from figureground.vision.shapes import grow, parts_touching

# Chosen by hand.
_LOOSE_HAIR = 4  # pixels across which parts still belong together
_BEYOND_PEOPLE = 6  # pixels by which hair and blur reach beyond the person network's outline
_WITHIN_PEOPLE = 3  # pixels by which that outline may lie outside the true one
_MAYBE_PERSON, _SURELY_PERSON = 0.3, 0.7  # probabilities
_SURE_CORE = 0.85


class SubjectRule:
    """Judges the mattes of one shot, in order.

    Parameters
    ----------
    only_people
        Whether things that travel go too.
    is_estimated
        Whether the plate was estimated, and so has faults. Only people and their things stay then.
    has_people
        Whether the shot has people in it; None finds out as it goes. With nobody, all that differs
        from the plate is kept.
    """

    def __init__(
        self, *, only_people: bool, is_estimated: bool = False, has_people: bool | None
    ) -> None:
        self._only_people = only_people or is_estimated
        self._keeps_belongings = is_estimated and not only_people
        self._has_people = has_people
        self._blobs = BlobTracker()

    @property
    def has_people(self) -> bool:
        """Whether the shot is known to have people in it."""
        return bool(self._has_people)

    @property
    def wants_outlines(self) -> bool:
        """Whether `apply` needs the person network's answer for every frame."""
        return self._only_people and self.has_people

    def apply(
        self,
        alpha: Floats,
        small: Pixels,
        plate: FittedPlate,
        person: Floats | None,
        holds_person: Callable[[Mask], bool],
    ) -> Floats:
        """`alpha` with only the subject in it. `person` is the network's answer, if it was run."""
        if not plate.covered.any():
            if person is None:
                return alpha
            # With no plate to confirm it, a patch that is nowhere surely a person is scenery.
            sure = person * parts_touching(person > _MAYBE_PERSON, person > _SURE_CORE)
            return np.clip(alpha, _lower_bound(sure), _upper_bound(sure))
        # Blobs are followed at half the size, which is a quarter of the work.
        solid = alpha[::2, ::2] > 0.5
        touched = grow(alpha > ALPHA_TOLERANCE, _LOOSE_HAIR)[::2, ::2].copy()
        # The faint trace that memory leaves of a fast thing must not be followed in its place.
        present = parts_touching(touched, grow(alpha > 0.5, 1)[::2, ::2])
        labels, blobs = self._blobs.update(
            present,
            at_scale(plate.homography, 1 / 2),
            None if self._has_people is False else lambda blob: holds_person(blob & solid),
        )
        if self._has_people is None and any(one.is_person for one in blobs.values()):
            self._has_people = True
        # The network fills in clothes of the wall's colour, and now and then a piece of bare wall.
        evident = grow(plate.differs(small) & plate.covered & (alpha > 0.5), 1)[::2, ::2]
        kept = np.zeros(len(blobs) + 1, bool)
        kept[labels[evident]] = True
        kept[1:] &= [self._is_subject(blob, solid.shape) for blob in blobs.values()] or True
        if kept[1:].all() and person is None and np.array_equal(present, touched):
            return alpha
        most = enlarge(kept.take(labels).astype(np.float32), 2, alpha.shape)
        least = np.zeros_like(most)
        if person is not None:
            near = _upper_bound(person)
            # With nobody there, a thing may reach past the plate's edge.
            most = np.maximum(most * (plate.covered | (not self.has_people)), near)
            least = _lower_bound(person) * (self._only_people | ~plate.covered)
        return np.clip(alpha, least, most)

    def _is_subject(self, blob: Blob, shape: tuple[int, ...]) -> bool:
        """Whether all of a blob is kept; in others, the person network's outline decides."""
        if not self.has_people:
            return True
        if self._only_people:
            is_own = blob.is_person or (blob.was_put_down and self._keeps_belongings)
            # The margin is what joins a blob's parts.
            return is_own and max(blob.box[2:]) - _LOOSE_HAIR < LARGE * np.sqrt(np.prod(shape))
        return blob.is_person or blob.has_travelled or blob.grace > 0


def _upper_bound(person: Floats) -> Floats:
    """The alpha that there may be, fading out away from people."""
    return cv2.blur(grow(person > _MAYBE_PERSON, _BEYOND_PEOPLE).astype(np.float32), (5, 5))


def _lower_bound(person: Floats) -> Floats:
    """The alpha that there must be, well inside people."""
    return cv2.blur(grow(person > _SURELY_PERSON, -_WITHIN_PEOPLE).astype(np.float32), (3, 3))
