"""People in footage: the network runs on keyframes, and optical flow propagates its answer."""

from typing import NamedTuple

import cv2
import numpy as np

from figureground._core.types import Floats, Mask, Pixels
from figureground.vision.people.framing import box_around, whole
from figureground.vision.people.model import (
    POSSIBLE,
    PersonModel,
    segment,
    segment_mirrored,
    segment_multiscale,
)
from figureground.vision.people.propagation import Propagator
from figureground.vision.people.segmentation import Segmentation
from figureground.vision.shapes import grow

# Chosen by hand.
_PIXELS = 400 * 256  # the most that the network is shown
_FEWEST_PIXELS = 208 * 208
_MOST_ZOOM = 1.5  # times the size of the answer; finer detail would be lost in it
_KEYFRAME_EVERY = 15  # frames, at the most
_WHOLE_FRAME_EVERY = 45  # frames
_MISMATCH = 18  # levels by which a propagated pixel may differ from the real one
_CLOSE_MATCH = 10  # the same, for its answer to count beside a new one
_OUTLINE_REACH = 4  # pixels
_STALE = 0.07  # the share of the outline's surroundings that flow may fail to explain
_NEWCOMER = 0.002  # the share of the frame that may change away from everyone
_PROPAGATED_WEIGHT = 0.7  # in the mean with a new answer, where flow explains the frame
_HALF_WEIGHT_FLOW = 3  # pixels of motion at which that weight is halved
_SMALLEST_FLOW = 32  # pixels a side; DIS needs a few patches


class _Keyframe(NamedTuple):
    """The last frame that the network saw."""

    propagator: Propagator
    probability: Floats


class PersonFollower:
    """Says where the people are in each frame of one shot, without waiting for later frames.

    The network runs again as soon as flow from its last frame fails along someone's outline, so
    it runs on every frame of a fast move, and seldom on someone who sits still. Unless it
    `is_thorough`, it takes no more care over a shot's first frame than over others.
    """

    def __init__(self, model: PersonModel, *, is_thorough: bool = True) -> None:
        self._model = model
        self._is_thorough = is_thorough
        self.reset()

    def reset(self) -> None:
        """Forget all earlier frames, as at a cut."""
        self._key: _Keyframe | None = None
        self._is_mirrored = True  # the runs take turns, since their answers are averaged
        self._age = self._since_whole_frame = 0

    @property
    def mismatch(self) -> Pixels:
        """The levels by which flow missed the last frame, and so where to doubt its answer."""
        assert self._key is not None
        return self._key.propagator.mismatch

    def update(self, frame: Pixels, small: Pixels) -> Floats:
        """The probability of a person in `frame`, at the size of its copy `small` (480x270)."""
        shape = small.shape[:2]
        self._age += 1
        self._since_whole_frame += 1
        if self._key is None or min(shape) < _SMALLEST_FLOW:
            return self._set_keyframe(small, self._segment(frame, None, shape))
        propagator = self._key.propagator
        propagator.advance(small)
        propagated = propagator.carry(self._key.probability)
        present = propagated > POSSIBLE
        unexplained = propagator.mismatch > _MISMATCH
        near = grow(present, _OUTLINE_REACH)
        outline = near & ~grow(propagated > 1 - POSSIBLE, -_OUTLINE_REACH)
        # Thin lines of mismatch are edges that flow misses by a pixel.
        changed = grow(unexplained, -1)
        is_stale = np.count_nonzero(unexplained & outline) > _STALE * np.count_nonzero(outline)
        has_newcomer = np.count_nonzero(changed & ~near) > _NEWCOMER * near.size
        if not (is_stale or has_newcomer or self._age >= _KEYFRAME_EVERY):
            return propagated
        is_due = self._since_whole_frame >= _WHOLE_FRAME_EVERY or not present.any()
        wanted = None if is_due else present | changed if has_newcomer else present
        probability = self._segment(frame, wanted, shape)
        # Two answers err differently, so their mean is both steadier and nearer the truth.
        trust = cv2.blur((~grow(propagator.mismatch > _CLOSE_MATCH, 2)).astype(np.float32), (5, 5))
        weight = _PROPAGATED_WEIGHT * trust
        change = weight * (propagated - probability) * _stillness(propagator.flow)
        return self._set_keyframe(small, probability + change)

    def _segment(self, frame: Pixels, wanted: Mask | None, shape: tuple[int, ...]) -> Floats:
        """Run the network around `wanted`; or on the whole frame, and then around its people."""
        if wanted is not None:
            segmentation = self._run(frame, wanted, shape)
            if not _is_cut_off(segmentation, shape):
                return segmentation.probability_map(shape)
        segmentation = self._run(frame, np.ones(shape, bool), shape)
        probability = segmentation.probability_map(shape)
        # A first answer has no earlier one to be averaged with.
        multiscale = self._key is None and self._is_thorough and bool(probability.max() > POSSIBLE)
        if multiscale or box_around(probability > POSSIBLE, shape) != whole(shape):
            segmentation = self._run(frame, probability > POSSIBLE, shape, multiscale=multiscale)
            probability = segmentation.probability_map(shape)
        return probability

    def _run(
        self, frame: Pixels, wanted: Mask, shape: tuple[int, ...], *, multiscale: bool = False
    ) -> Segmentation:
        box = box_around(wanted, shape)
        if box == whole(shape):
            self._since_whole_frame = 0
        ratio = round(frame.shape[1] / shape[1])
        x, y, width, height = (ratio * side for side in box)
        crop = frame[y : y + height, x : x + width]
        pixels = np.clip(_MOST_ZOOM**2 * box[2] * box[3], _FEWEST_PIXELS, _PIXELS)
        self._is_mirrored = not self._is_mirrored
        segmenter = segment_mirrored if self._is_mirrored else segment
        segmenter = segment_multiscale if multiscale else segmenter
        return segmenter(self._model, crop, pixels)._replace(box=box)

    def _set_keyframe(self, small: Pixels, probability: Floats) -> Floats:
        self._key = _Keyframe(Propagator(small), probability)
        self._age = 0
        return probability


def _stillness(flow: Floats | None) -> Floats | float:
    """1 where nothing has moved, falling to 0 with the distance, since flow errs in proportion."""
    if flow is None:
        return 1.0
    return 1 / (1 + np.square(cv2.magnitude(*cv2.split(flow)) / _HALF_WEIGHT_FLOW))


def _is_cut_off(segmentation: Segmentation, shape: tuple[int, ...]) -> bool:
    """Whether someone reaches a side of the box that is not a side of the frame."""
    x, y, width, height = segmentation.box
    probability = segmentation.probability
    sides = probability[:, 0], probability[0], probability[:, -1], probability[-1]
    inner = x > 0, y > 0, x + width < shape[1], y + height < shape[0]
    return any(side.max() > 0.5 for side, is_inner in zip(sides, inner, strict=True) if is_inner)
