"""Skin by its colour: a learned model, adapted to the people at hand."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from figureground._core.archive import read_archive
from figureground._core.checks import as_frame, as_mask, check_type
from figureground._core.errors import UsageError
from figureground._core.types import Floats, Mask, Pixels
from figureground.background.model.sizes import at_full_size, working_ratio
from figureground.background.skin.colour_bins import colour_bins, histogram
from figureground.vision.resample import shrink

SHIPPED_MODEL = Path(__file__).parents[1] / "weights" / "skin.npz"
KIND = "skin model"
VERSION = 1

# Chosen by hand.
_ADAPTING_PIXELS = 40_000  # of each image
_ROUNDS = 2
_EXAMPLE_GAINS = (0.7, 0.85, 1, 1.15)  # hands are lit otherwise than the face
_EXAMPLE_SHARE = 3e-4  # of the examples, in a bin that gets even odds from them
_PATCH_BLUR = 1 / 40  # of the picture's side, in adapting
_MASK_BLUR = 1 / 200  # of the picture's side
_FULL_PRESENCE = 500  # skin counts in full from one pixel in so many
_MOST_CHANGE = 4  # of log odds, by adapting
_FACE_HUE = 0.13  # how far a log ratio of channels may be from the face's median
_FACE_DARKEST = 0.6  # of the face's median brightness


@dataclass(frozen=True, eq=False)
class SkinModel:
    """A classifier of skin by colour. Start from `SkinModel.general()`.

    Parameters
    ----------
    odds
        float32, flat: the log odds of skin for each of 16 x 48 x 48 bins of lightness,
        log(red / green) and log(green / blue).

    Examples
    --------
    >>> frames = list(Excerpt(open_clip("walk.mp4"), 2, 2.1))
    >>> SkinModel.general().adapted(frames).mask(frames[0]).shape
    (540, 960)
    """

    odds: Floats

    @staticmethod
    @cache
    def general() -> SkinModel:
        """The shipped model of all skin in all light."""
        return SkinModel(read_archive(SHIPPED_MODEL, KIND, VERSION)[1]["odds"].astype(np.float32))

    def adapted(
        self,
        images: Iterable[Pixels],
        *,
        scenery: Mask | None = None,
        examples: Pixels | None = None,
    ) -> SkinModel:
        """A model for the people in some images.

        The colours of the patches that look like skin gain odds, and all others lose.

        Parameters
        ----------
        images
            A few RGB uint8 (H, W, 3) images of one size: a list, or a short clip.
        scenery
            bool (H, W): where nobody is, by default the top and side borders. Colours that are
            common there lose odds.
        examples
            RGB uint8 (N, 3): colours of these people's skin. Colours like them gain odds.
        """
        check_type(images, Iterable, "images")
        images = [as_frame(image, f"images[{index}]") for index, image in enumerate(images)]
        if not images or any(image.shape != images[0].shape for image in images):
            raise UsageError("`images` must be one or more images of one size.")
        if scenery is not None:
            scenery = as_mask(scenery, images[0].shape[:2], "scenery")
        step = max(1, round(np.sqrt(images[0].size / 3 / _ADAPTING_PIXELS)))
        bins = np.stack([colour_bins(image[::step, ::step]) for image in images])
        outside = _borders(*bins.shape[1:]) if scenery is None else scenery[::step, ::step]
        everywhere = histogram(bins) + 2e-4
        around = histogram(bins[:, outside]) + 2e-4
        start = self.odds
        if examples is not None and np.size(examples):
            examples = np.asarray(examples)
            if examples.shape[-1:] != (3,) or examples.dtype.kind not in "iu":
                raise UsageError("`examples` must be (N, 3) colours, of integers from 0 to 255.")
            examples = examples.clip(0, 255).astype(np.uint8)
            lit = [cv2.convertScaleAbs(examples, alpha=gain) for gain in _EXAMPLE_GAINS]
            likeness = np.log(histogram(colour_bins(np.stack(lit))) / _EXAMPLE_SHARE + 1e-4)
            start = np.maximum(start, np.minimum(likeness, 1))
        odds = start = start + np.log(2 * everywhere / (around + everywhere))
        for _ in range(_ROUNDS):
            patches = np.stack([_smooth(odds[one], _PATCH_BLUR) for one in bins])
            probability = 1 / (1 + np.exp(-2 * patches))
            if scenery is not None:
                probability *= ~outside
            # A picture without skin must not promote its least unlikely colour.
            presence = min(1, _FULL_PRESENCE * float((probability > 0.5).mean()))
            own = np.log(
                (presence * histogram(bins, probability) + 1e-4)
                / (histogram(bins, 1 - probability) + 1e-4)
            )
            odds = start + np.clip(own, -_MOST_CHANGE, _MOST_CHANGE) - 1
        return SkinModel(odds.astype(np.float32))

    def mask(self, image: Pixels) -> Mask:
        """bool (H, W): where an RGB uint8 (H, W, 3) image shows skin."""
        image = as_frame(image, "image")
        small = shrink(image, working_ratio(image.shape))
        return at_full_size(_smooth(self.odds[colour_bins(small)], _MASK_BLUR), image.shape) > 0


def skin_mask(image: Pixels) -> Mask:
    """The skin in a photo, by a `SkinModel` that is adapted to that photo.

    For the frames of a clip, adapt once: `SkinModel.general().adapted(some_frames).mask(frame)`.

    Parameters
    ----------
    image
        RGB uint8 (H, W, 3).

    Returns
    -------
    bool (H, W).

    Examples
    --------
    >>> skin_mask(read_image("plate.jpg")).shape
    (540, 960)
    """
    return SkinModel.general().adapted([as_frame(image, "image")]).mask(image)


def face_colours(image: Pixels, solid: Mask) -> Pixels:
    """Up to 576 colours from the middle of the face of the upright person in the mask `solid`.

    Eyes and hair are left out, and so is all of a patch that cannot be skin in any light.
    """
    top = int(solid.any(1).argmax())
    widths = solid[top:].sum(1)
    # The nose is about as far below the crown as the head is wide.
    depths = np.arange(len(widths))
    depth = int(((depths >= 0.85 * np.maximum.accumulate(widths)) & (depths > 15)).argmax())
    offsets = np.linspace(-depth / 4, depth / 4, 24).astype(int)
    middle = int(np.flatnonzero(solid[top + depth]).mean())
    patch = image.take(top + depth + offsets, 0, mode="clip").take(middle + offsets, 1, mode="clip")
    colours = patch[..., :3].reshape(-1, 3)
    red, green, blue = usual = np.median(colours, 0)
    hue_gap = np.abs(np.diff(np.log((colours + 8.0) / (usual + 8)))).max(1)
    is_face = red > max(green, blue + 8) and green > blue - 6
    is_typical = (hue_gap < _FACE_HUE) & (colours.sum(1) > _FACE_DARKEST * usual.sum())
    return colours[is_face & is_typical]


def _smooth(odds: Floats, reach: float) -> Floats:
    return cv2.GaussianBlur(np.clip(odds, -3, 3), (0, 0), max(0.3, reach * np.sqrt(odds.size)))


def _borders(height: int, width: int) -> Mask:
    borders = np.ones((height, width), bool)
    depth = max(1, min(height, width) // 20)
    borders[depth:, depth:-depth] = False
    return borders
