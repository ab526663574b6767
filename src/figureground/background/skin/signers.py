"""A signer's hands and face, by the reference-frame method or by the mixture."""

from collections.abc import Iterable
from typing import Literal

import cv2
import numpy as np

from figureground._core.errors import InputError, UsageError
from figureground._core.types import Floats, Mask, Pixels
from figureground.background.skin.model import SkinModel, face_colours
from figureground.background.subtractor.mixture import MixtureSubtractor
from figureground.background.subtractor.reference import ReferenceSubtractor
from figureground.vision.colour import has_colour
from figureground.vision.median import weighted_median
from figureground.vision.people.model import POSSIBLE, PersonModel
from figureground.vision.shapes import drop_specks, fill_holes, grow, parts_touching

Method = Literal["reference", "mixture"]

# Chosen by hand.
_USUALLY, _ALWAYS = 0.5, 0.9  # of the time
_SEARCHED = 8  # samples in which the signer is looked for
_SEARCH_PIXELS = 256 * 192  # what the person network is shown
_SMALLEST_SIGNER = 1 / 50  # of the frame
_MARGIN = 1 / 40  # of the frame's side, around the signer
_OWN_SKIN = 0.4  # the mean probability of a person, over the times that a pixel shows skin
_SPECK = 1 / 2500  # of the frame
_LARGEST_HOLE = 1 / 400  # of the frame
_MIXTURE_RATE = 0.03


class SignerSubtractor(ReferenceSubtractor):
    """Keeps a signer's skin, from the first frame, with no photo of the empty scene.

    Parameters
    ----------
    frames
        All RGB uint8 (H, W, 3) frames, as a list or a clip. They are read once here, to adapt the
        skin model and build the reference; then give each to `update`, in order.
    method
        "reference" keeps skin that differs from a reference frame with the skin taken out.
        "mixture" keeps skin that is foreground to a mixture which never learns skin.

    Attributes
    ----------
    skin
        The `SkinModel` of this signer.
    occupancy
        float32, at the working size: the share of the time that a pixel shows the signer's skin.

    Examples
    --------
    >>> frames = list(Excerpt(open_clip("walk.mp4"), 2, 2.1))
    >>> SignerSubtractor(frames).update(frames[0]).shape
    (540, 960)
    """

    def __init__(self, frames: Iterable[Pixels], *, method: Method = "reference") -> None:
        if method not in ("reference", "mixture"):
            raise UsageError(f"`method` must be 'reference' or 'mixture', not {method!r}.")
        super().__init__(frames)
        samples = self._samples
        weights = self._weights
        if not any(map(has_colour, samples)):
            raise InputError("the footage is gray, and skin is found by colour; use subtract.")
        stride = -(-len(samples) // _SEARCHED)
        model = PersonModel()
        searched = list(samples[::stride])
        people = np.stack([model.probability(image, pixels=_SEARCH_PIXELS) for image in searched])
        person = drop_specks(people.mean(0) > 0.5, _SMALLEST_SIGNER * self.region.size)
        reach = round(_MARGIN * np.sqrt(person.size))
        scenery = face = None
        if person.any():
            scenery = ~grow(people.max(0) > POSSIBLE, reach)
            face = face_colours(self.reference, person)
        self.skin = SkinModel.general().adapted(searched, scenery=scenery, examples=face)
        skins = np.stack([self.skin.mask(image) for image in samples])
        occupancy = (weights * skins).sum(0) / weights.sum(0)
        # Skin that is usually in one place is the signer's own or else the scene's colour.
        usual = occupancy > (_USUALLY if person.any() else _ALWAYS)
        if person.any():
            shown = skins[::stride]
            own = (shown * people).sum(0) > _OWN_SKIN * shown.sum(0)
            self._own = grow(
                parts_touching(own & usual | person, person) & (own | ~usual), reach // 3
            )
        else:
            self._own = grow(_own_parts(usual, self.region), reach // 3)
        self.region = self.region | grow(self._own, reach)
        self.reference = weighted_median(samples, weights * (~skins | usual) + np.float32(1e-6))
        self.occupancy: Floats = occupancy * (self.region & (self._own | ~usual))
        is_mixture = method == "mixture"
        self._mixture = MixtureSubtractor(rate=_MIXTURE_RATE, threads=1) if is_mixture else None

    def _find(self, small: Pixels) -> Mask:
        skin = self.skin.mask(small)
        if self._mixture:
            found = skin & self._mixture.update(small, never_learn=skin)
        else:
            # On the signer, taking the skin out has left nothing to compare with.
            found = skin & (super()._find(small) | self._own)
        # Eyes and mouth are part of what a signer says.
        return fill_holes(drop_specks(found, _SPECK * found.size), _LARGEST_HOLE * found.size)


def _own_parts(lasting: Mask, region: Mask) -> Mask:
    """The patches of constant skin that move, and the one shaped and placed most like a head."""
    count, parts, stats, _ = cv2.connectedComponentsWithStats(lasting.view(np.uint8))
    x, y, width, height, area = stats.T
    kept = np.bincount(parts[region], minlength=count) > 0.8 * area
    left, _, across, _ = cv2.boundingRect(region.view(np.uint8))
    aside = np.abs(x + width / 2 - (left + across / 2 if across else lasting.shape[1] / 2))
    inside = (x > 0) & (y > 0) & (x + width < lasting.shape[1]) & (area < lasting.size / 5)
    oval = inside & (height > 0.8 * width) & (height < 2.5 * width) & (area > width * height / 2)
    merit = oval * np.sqrt(area) / (1 + 4 * (aside / lasting.shape[1] + y / len(lasting)))
    kept[merit.argmax()] |= merit.max() > 0
    kept[0] = False
    return kept.take(parts)
