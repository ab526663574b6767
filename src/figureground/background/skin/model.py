"""Skin by its colour: a learned model, adapted to the people at hand."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from figureground._core.archive import read_archive
from figureground._core.checks import as_frame
from figureground._core.errors import UsageError
from figureground._core.types import Floats, Mask, Pixels
from figureground.background.model.sizes import at_full_size, working_ratio
from figureground.background.skin.colour_bins import colour_bins, histogram
from figureground.vision.resample import shrink

SHIPPED_MODEL = Path(__file__).parents[1] / "weights" / "skin.npz"
KIND, VERSION = "skin model", 1
_ADAPTING_PIXELS = 40_000  # of each image
_ROUNDS = 2


@dataclass(frozen=True, eq=False)
class SkinModel:
    """The log odds of skin for each bin of colour."""

    odds: Floats

    @staticmethod
    @cache
    def general() -> "SkinModel":
        """The shipped model of all skin in all light."""
        return SkinModel(read_archive(SHIPPED_MODEL, KIND, VERSION)[1]["odds"].astype(np.float32))

    def adapted(
        self,
        images: Sequence[Pixels],
        *,
        scenery: Mask | None = None,
        examples: Pixels | None = None,
    ) -> "SkinModel":
        """The model for the people in some RGB uint8 images of one size.

        Colours that are common in the `scenery`, by default the top and side borders, lose odds.
        Colours like the (N, 3) `examples` of their skin gain. Then those of the patches that look
        like skin gain, and all others lose.
        """
        images = [as_frame(image, "each image") for image in images]
        if not images or any(image.shape != images[0].shape for image in images):
            raise UsageError("adapting needs one or more images of one size.")
        step = max(1, round(np.sqrt(images[0].size / 3 / _ADAPTING_PIXELS)))
        bins = np.stack([colour_bins(image[::step, ::step]) for image in images])
        outside = _borders(*bins.shape[1:]) if scenery is None else scenery[::step, ::step]
        everywhere, around = histogram(bins) + 2e-4, histogram(bins[:, outside]) + 2e-4
        start = self.odds
        if examples is not None and len(examples):
            # Hands are lit otherwise than the face.
            lit = [cv2.convertScaleAbs(examples, alpha=gain) for gain in (0.7, 0.85, 1, 1.15)]
            likeness = np.log(histogram(colour_bins(np.stack(lit))) / 3e-4 + 1e-4)
            start = np.maximum(start, np.minimum(likeness, 1))
        odds = start = start + np.log(2 * everywhere / (around + everywhere))
        for _ in range(_ROUNDS):
            patches = np.stack([_smooth(odds[one], 1 / 40) for one in bins])
            probability = 1 / (1 + np.exp(-2 * patches))
            if scenery is not None:
                probability *= ~outside
            # A picture without skin must not promote its least unlikely colour.
            presence = min(1, 500 * float((probability > 0.5).mean()))
            own = np.log(
                (presence * histogram(bins, probability) + 1e-4)
                / (histogram(bins, 1 - probability) + 1e-4)
            )
            odds = start + np.clip(own, -4, 4) - 1
        return SkinModel(odds.astype(np.float32))

    def mask(self, image: Pixels) -> Mask:
        """bool (H, W): where an RGB uint8 (H, W, 3) image shows skin."""
        image = as_frame(image, "image")
        small = shrink(image, working_ratio(image.shape))
        return at_full_size(_smooth(self.odds[colour_bins(small)], 1 / 200), image.shape) > 0


def skin_mask(image: Pixels) -> Mask:
    """bool (H, W): the skin in an RGB uint8 (H, W, 3) photo, by a model adapted to that photo.

    For the frames of a clip, adapt once: `SkinModel.general().adapted(some_frames).mask(frame)`.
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
    return colours[is_face & (hue_gap < 0.13) & (colours.sum(1) > 0.6 * usual.sum())]


def _smooth(odds: Floats, reach: float) -> Floats:
    return cv2.GaussianBlur(np.clip(odds, -3, 3), (0, 0), max(0.3, reach * np.sqrt(odds.size)))


def _borders(height: int, width: int) -> Mask:
    borders, depth = np.ones((height, width), bool), max(1, min(height, width) // 20)
    borders[depth:, depth:-depth] = False
    return borders
