"""People in footage: the network runs when it must, and optical flow carries its answer between."""

from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from figureground._core.types import Floats, Mask, Pixels
from figureground.vision.people.framing import box_around, whole
from figureground.vision.people.model import POSSIBLE, PersonModel
from figureground.vision.people.segmentation import Segmentation
from figureground.vision.shapes import grow

_PIXELS = 400 * 256  # what the network is shown
_MOST_ZOOM = 1.5  # times the size of the answer; finer detail would be lost in it
_FEWEST_PIXELS = 208 * 208
_LONGEST_CARRY = 15  # frames
_LOOK_AROUND_EVERY = 45  # frames
_MISMATCH = 14  # gray levels by which a carried pixel may differ from the real one
_STILL = 3  # gray levels
_OUTLINE_REACH = 4  # pixels
_STALE = 0.07  # the share of the outline's surroundings that flow may fail to explain
_NEWCOMER = 0.002  # the share of the frame that may change away from everyone
_REMEMBERED = 0.7  # the weight of the carried answer, where flow explains the frame
_SMALLEST_FLOW = 32  # pixels a side; DIS needs a few patches


class _Key(NamedTuple):
    """The last frame that the network saw."""

    gray: Pixels
    probability: Floats
    segmentation: Segmentation


class PersonFollower:
    """Says where the people are in each frame of one shot, without waiting for later frames.

    The network runs again as soon as flow from its last frame fails along someone's outline, so
    it runs on every frame of a fast move, and seldom on someone who sits still. Unless it
    `is_thorough`, it takes no more care over a shot's first frame than over others.
    """

    def __init__(self, model: PersonModel, *, is_thorough: bool = True) -> None:
        self._model, self._is_thorough = model, is_thorough
        self._flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self._flow.setFinestScale(1)
        self.reset()

    def reset(self) -> None:
        """Forget all earlier frames, as at a cut."""
        self._key: _Key | None = None
        self._back: Floats | None = None  # the flow from the last frame to the key
        self._is_mirrored = True  # the runs take turns, since their answers are averaged
        self._age = self._since_look_around = 0

    def update(self, frame: Pixels, small: Pixels) -> Floats:
        """The probability of a person in `frame`, at the size of `small`, a copy of about 480x270."""
        gray = cv2.cvtColor(small, cv2.COLOR_RGB2GRAY)
        self._age += 1
        self._since_look_around += 1
        if self._key is None or min(gray.shape) < _SMALLEST_FLOW:
            return self._remember(gray, *self._look(frame, None, gray.shape))
        carried, mismatch = self._carry(self._key, gray)
        present, unexplained = carried > POSSIBLE, mismatch > _MISMATCH
        near = grow(present, _OUTLINE_REACH)
        outline = near & ~grow(carried > 1 - POSSIBLE, -_OUTLINE_REACH)
        # Thin lines of mismatch are edges that flow misses by a pixel.
        changed = grow(unexplained, -1)
        is_stale = np.count_nonzero(unexplained & outline) > _STALE * np.count_nonzero(outline)
        has_newcomer = np.count_nonzero(changed & ~near) > _NEWCOMER * gray.size
        if not (is_stale or has_newcomer or self._age >= _LONGEST_CARRY):
            return carried
        is_due = self._since_look_around >= _LOOK_AROUND_EVERY or not present.any()
        wanted = None if is_due else present | changed if has_newcomer else present
        segmentation, probability = self._look(frame, wanted, gray.shape)
        # Two answers err differently, so their mean is both steadier and nearer the truth.
        trust = cv2.blur((~grow(unexplained, 2)).astype(np.float32), (5, 5))
        return self._remember(
            gray,
            segmentation,
            probability + _REMEMBERED * trust * (carried - probability) * _calm(self._back),
        )

    def numbers(self) -> NDArray[np.int32]:
        """For the last frame, a number for each person; they do not last from frame to frame."""
        assert self._key
        segmentation, shape = self._key.segmentation, self._key.gray.shape
        numbers = segmentation.spread(segmentation.numbers(), shape)
        if self._back is None:
            return numbers
        places = _grid(*shape) + self._back
        return cv2.remap(numbers, places, None, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)

    def _carry(self, key: _Key, gray: Pixels) -> tuple[Floats, Pixels]:
        """The key's answer moved to this frame, and how far the key's picture misses it then."""
        difference = cv2.blur(cv2.absdiff(gray, key.gray), (3, 3))
        moving = difference > _STILL
        if np.count_nonzero(moving) < _NEWCOMER * gray.size:
            self._back = None
            return key.probability, difference
        self._back = self._flow.calc(gray, key.gray, self._back)
        # Flow spills from what moves onto a plain wall beside it.
        places = _grid(*gray.shape) + cv2.copyTo(self._back, grow(moving, 3).view(np.uint8))
        expected, carried = (
            cv2.remap(plane, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
            for plane in (key.gray, key.probability)
        )
        return carried, cv2.blur(cv2.absdiff(gray, expected), (3, 3))

    def _look(
        self, frame: Pixels, wanted: Mask | None, shape: tuple[int, ...]
    ) -> tuple[Segmentation, Floats]:
        """Run the network around `wanted`; or on the whole frame, and then around its people."""
        if wanted is not None:
            segmentation = self._run(frame, wanted, shape)
            if not _is_cut_off(segmentation, shape):
                return segmentation, segmentation.spread(segmentation.probability, shape)
        segmentation = self._run(frame, np.ones(shape, bool), shape)
        probability = segmentation.spread(segmentation.probability, shape)
        # A first answer has no earlier one to be averaged with.
        closely = self._key is None and self._is_thorough and probability.max() > POSSIBLE
        if closely or box_around(probability > POSSIBLE, shape) != whole(shape):
            segmentation = self._run(frame, probability > POSSIBLE, shape, closely=closely)
            probability = segmentation.spread(segmentation.probability, shape)
        return segmentation, probability

    def _run(
        self, frame: Pixels, wanted: Mask, shape: tuple[int, ...], *, closely: bool = False
    ) -> Segmentation:
        box = box_around(wanted, shape)
        if box == whole(shape):
            self._since_look_around = 0
        ratio = round(frame.shape[1] / shape[1])
        x, y, width, height = (ratio * side for side in box)
        crop = frame[y : y + height, x : x + width]
        pixels = np.clip(_MOST_ZOOM**2 * box[2] * box[3], _FEWEST_PIXELS, _PIXELS)
        self._is_mirrored = not self._is_mirrored
        look = self._model.look_mirrored if self._is_mirrored else self._model.look
        return (self._model.look_closely if closely else look)(crop, pixels)._replace(box=box)

    def _remember(self, gray: Pixels, segmentation: Segmentation, probability: Floats) -> Floats:
        self._key, self._back, self._age = _Key(gray, probability, segmentation), None, 0
        return probability


def _calm(flow: Floats | None) -> Floats | float:
    """1 where nothing has moved, falling to 0 with the distance, since flow errs in proportion."""
    if flow is None:
        return 1.0
    return 1 / (1 + np.square(cv2.magnitude(*cv2.split(flow)) / 3))


def _is_cut_off(segmentation: Segmentation, shape: tuple[int, ...]) -> bool:
    """Whether someone reaches a side of the box that is not a side of the frame."""
    x, y, width, height = segmentation.box
    probability = segmentation.probability
    sides = probability[:, 0], probability[0], probability[:, -1], probability[-1]
    inner = x > 0, y > 0, x + width < shape[1], y + height < shape[0]
    return any(side.max() > 0.5 for side, is_inner in zip(sides, inner, strict=True) if is_inner)


@lru_cache(4)
def _grid(height: int, width: int) -> Floats:
    """The x and y of each pixel, (H, W, 2)."""
    return cv2.merge(list(np.indices((height, width), np.float32)[::-1]))
