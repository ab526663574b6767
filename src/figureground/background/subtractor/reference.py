"""The reference-frame method: a background that is built only where something moves."""

from collections.abc import Iterable

import cv2
import numpy as np

from figureground._core.checks import as_frame, check_reiterable, check_same_size
from figureground._core.types import Mask, Pixels
from figureground.background.model.differences import measure
from figureground.background.model.samples import take_samples
from figureground.background.model.sizes import mask_at_full_size, working_ratio
from figureground.vision.median import weighted_median
from figureground.vision.resample import shrink
from figureground.vision.shapes import drop_specks, fill_holes, grow

_MOVED = 15  # levels between successive frames
_CHANGED = 20  # levels from the reference, in the worst channel


class ReferenceSubtractor:
    """Subtracts a reference frame that is made from the footage, where the footage ever moves.

    These are the first four steps of the signers' method; `SignerSubtractor` adds skin.
    Frames are differenced in colour, not in gray, where a hand can match the wall.

    Parameters
    ----------
    frames
        All RGB uint8 (H, W, 3) frames of a fixed camera, as a list or a clip. They are read once
        here, in bounded memory; then give each to `update`.

    Attributes
    ----------
    region, reference
        Where anything moved, and the median colour there, both at the working size.
    """

    region: Mask

    def __init__(self, frames: Iterable[Pixels]) -> None:
        check_reiterable(frames)
        samples, self._shape = take_samples(frames, self._unite_motion)
        self._samples = np.stack([sample.image for sample in samples])
        counts = np.array([sample.count for sample in samples], np.float32)
        self._votes = counts[:, None, None] * np.ones(self._samples.shape[:3], np.float32)
        reach = round(np.sqrt(self.region.size) / 60)
        # The inside of a plain thing does not change as it moves; only its outline does.
        self.region = fill_holes(grow(self.region, reach), self.region.size / 20)
        self.reference = weighted_median(self._samples, self._votes)

    def update(self, frame: Pixels) -> Mask:
        """bool (H, W): where a frame differs from the reference, inside the region."""
        frame = as_frame(frame, "frame")
        check_same_size(frame, self._shape)
        found = self._find(shrink(frame, working_ratio(frame.shape)))
        return mask_at_full_size(found, frame.shape)

    def _find(self, small: Pixels) -> Mask:
        return (cv2.medianBlur(measure(small, self.reference)[0], 3) > _CHANGED) & self.region

    def _unite_motion(self, index: int, small: Pixels) -> None:
        soft = cv2.blur(small, (3, 3))
        if index == 0:
            self.region, self._last = np.zeros(soft.shape[:2], bool), soft
        self.region |= drop_specks(measure(soft, self._last)[0] > _MOVED, self.region.size / 10_000)
        self._last = soft
