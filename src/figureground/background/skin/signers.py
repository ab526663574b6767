"""A signer's hands and face, by the reference-frame method or by the mixture."""

from collections.abc import Iterable
from typing import Literal

import numpy as np

from figureground._core.errors import InputError, UsageError
from figureground._core.types import Mask, Pixels
from figureground.background.model.sizes import mask_at_full_size, working_ratio
from figureground.background.skin.model import SkinModel, face_colours
from figureground.background.subtractor.mixture import MixtureSubtractor
from figureground.background.subtractor.reference import ReferenceSubtractor
from figureground.vision.boxes import index_around
from figureground.vision.colour import has_colour
from figureground.vision.median import weighted_median
from figureground.vision.people.identities import TrackedPerson, mask_of
from figureground.vision.people.model import POSSIBLE, PersonModel, segment
from figureground.vision.shapes import drop_specks, fill_holes, grow, parts_touching

Method = Literal["reference", "mixture"]

# Chosen by hand.
_USUALLY = 0.5  # of the time
_SEARCHED = 8  # samples in which the signer is looked for
_SEARCH_PIXELS = 256 * 192  # what the person network is shown
_SMALLEST_SIGNER = 1 / 50  # of the frame
_MARGIN = 1 / 40  # of the frame's side, around the signer
_OWN_SKIN = 0.4  # the mean probability of a person, over the times that a pixel shows skin
_SPECK = 1 / 2500  # of the frame
_LARGEST_HOLE = 1 / 400  # of the frame
_HAND_MARGIN = 0.04  # of a person's length
_MIXTURE_RATE = 0.03


class SignerSubtractor(ReferenceSubtractor):
    """Keeps signers' skin, from the first frame, with no photo of the empty scene.

    Parameters
    ----------
    frames
        All RGB uint8 (H, W, 3) frames, as a list or a clip. They are read once here, to adapt the
        skin model and build the reference; then give each to `update`, in order.
    method
        "reference" keeps skin that differs from a reference frame with the skin taken out.
        "mixture" keeps skin that is foreground to a mixture which never learns skin.
    people
        The person model, which says where the signers and their faces are.

    Attributes
    ----------
    skin
        The `SkinModel` of these signers.

    Examples
    --------
    >>> frames = list(Excerpt(open_clip("walk.mp4"), 2, 2.1))
    >>> SignerSubtractor(frames).update(frames[0]).shape
    (540, 960)
    """

    def __init__(
        self,
        frames: Iterable[Pixels],
        *,
        method: Method = "reference",
        people: PersonModel | None = None,
    ) -> None:
        if method not in ("reference", "mixture"):
            raise UsageError(f"`method` must be 'reference' or 'mixture', not {method!r}.")
        super().__init__(frames)
        samples = self._samples
        weights = self._weights
        if not any(map(has_colour, samples)):
            raise InputError("the footage is gray, and skin is found by colour; use subtract.")
        stride = -(-len(samples) // _SEARCHED)
        searched = list(samples[::stride])
        found = [segment(people or PersonModel(), image, _SEARCH_PIXELS) for image in searched]
        shape = samples.shape[1:3]
        persons = np.stack([one.probability_map(shape) for one in found])
        person = persons.mean(0) > 0.5
        reach = round(_MARGIN * np.sqrt(person.size))
        scenery = ~grow(persons.max(0) > POSSIBLE, reach) if person.any() else None
        faces = [
            face_colours(image, signer.mask)
            for image, one in zip(searched, found, strict=True)
            for signer in one.people(shape)
            if signer.mask.mean() > _SMALLEST_SIGNER
        ]
        examples = np.concatenate(faces) if faces else None
        self.skin = SkinModel.general().adapted(searched, scenery=scenery, examples=examples)
        skins = np.stack([self.skin.mask(image) for image in samples])
        # Skin that is usually in one place is a signer's own or else the scene's colour.
        usual = (weights * skins).sum(0) / weights.sum(0) > _USUALLY
        shown = skins[::stride]
        own = (shown * persons).sum(0) > _OWN_SKIN * shown.sum(0)
        self._own = grow(parts_touching(own & usual | person, person) & (own | ~usual), reach // 3)
        self.region = self.region | grow(self._own, reach)
        self.reference = weighted_median(samples, weights * (~skins | usual) + np.float32(1e-6))
        is_mixture = method == "mixture"
        self._mixture = MixtureSubtractor(rate=_MIXTURE_RATE, threads=1) if is_mixture else None

    def _find(self, small: Pixels) -> Mask:
        skin = self.skin.mask(small)
        if self._mixture:
            found = skin & self._mixture.update(small, never_learn=skin)
        else:
            # On the signer, taking the skin out has left nothing to compare with.
            found = skin & (super()._find(small) | self._own)
        hole = _LARGEST_HOLE * found.size
        # Skin is a small part of a frame. The margin is too large to pass for a hole.
        near = found[index_around(found, 1 + round(np.sqrt(hole)))]
        # Eyes and mouth are part of what a signer says.
        near[:] = fill_holes(drop_specks(near, _SPECK * found.size), hole)
        return found


def on_people(skin: Mask, people: Iterable[TrackedPerson]) -> Mask:
    """The skin that lies on someone, with a margin for fingers and for a hand that has moved on."""
    ratio = working_ratio(skin.shape)
    shape = [-(-side // ratio) for side in skin.shape]
    anyone = np.zeros(shape, bool)
    for person in people:
        anyone |= grow(
            mask_of(person, anyone.shape), round(_HAND_MARGIN * max(person.box[2:]) / ratio)
        )
    return skin & mask_at_full_size(anyone, skin.shape)
