"""The reference-frame method: a background that is built only where something moves."""

from collections.abc import Iterable

import cv2
import numpy as np

from figureground._core.checks import as_frame, check_reiterable, check_same_size
from figureground._core.types import Mask, Pixels
from figureground.background.model.differences import difference
from figureground.background.model.samples import take_samples
from figureground.background.model.sizes import mask_at_full_size, working_ratio
from figureground.vision.median import weighted_median
from figureground.vision.resample import shrink
from figureground.vision.shapes import drop_specks, fill_holes, grow

# Chosen by hand.
_MOVED = 15  # levels between successive frames
_CHANGED = 20  # levels from the reference, in the worst channel
_SPECK = 1 / 10_000  # of the frame; less motion is noise
_MARGIN = 1 / 60  # of the frame's side, around what moves
_LARGEST_HOLE = 1 / 20  # of the frame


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
        Where anything moved, and the median colour there, both at the working size: the frame's,
        shrunk by a whole factor to at most 240,000 pixels.

    Examples
    --------
    >>> frames = list(Excerpt(open_clip("walk.mp4"), 2, 2.3))
    >>> print(ReferenceSubtractor(frames).update(frames[0]).any())
    True
    """

    region: Mask

    def __init__(self, frames: Iterable[Pixels]) -> None:
        check_reiterable(frames)
        samples, self._shape = take_samples(frames, self._accumulate_motion)
        self._samples = np.stack([sample.image for sample in samples])
        counts = np.array([sample.count for sample in samples], np.float32)
        self._weights = counts[:, None, None] * np.ones(self._samples.shape[:3], np.float32)
        reach = round(_MARGIN * np.sqrt(self.region.size))
        # The inside of a plain thing does not change as it moves; only its outline does.
        self.region = fill_holes(grow(self.region, reach), _LARGEST_HOLE * self.region.size)
        self.reference = weighted_median(self._samples, self._weights)

    def update(self, frame: Pixels) -> Mask:
        """bool (H, W): the foreground of an RGB uint8 (H, W, 3) frame."""
        frame = as_frame(frame, "frame")
        check_same_size(frame, self._shape)
        found = self._find(shrink(frame, working_ratio(frame.shape)))
        return mask_at_full_size(found, frame.shape)

    def _find(self, small: Pixels) -> Mask:
        return (cv2.medianBlur(difference(small, self.reference)[0], 3) > _CHANGED) & self.region

    def _accumulate_motion(self, index: int, small: Pixels) -> None:
        soft = cv2.blur(small, (3, 3))
        if index == 0:
            self.region = np.zeros(soft.shape[:2], bool)
            self._last = soft
        moved = difference(soft, self._last)[0] > _MOVED
        self.region |= drop_specks(moved, _SPECK * moved.size)
        self._last = soft
