"""Background Matting (Sengupta et al., CVPR 2020), frame by frame."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike

from figureground._core.checks import as_frame, as_mask
from figureground._core.errors import PlateError, UsageError
from figureground._core.threads import thread_budget
from figureground._core.types import Floats, Homography, Mask, Pixels
from figureground.matting import tiles
from figureground.matting.history import History
from figureground.matting.matte import Matte
from figureground.matting.model import FRESH, STALE, MattingModel
from figureground.matting.plate import FittedPlate, PlateTracker
from figureground.matting.scales import working_ratios
from figureground.matting.window import clear_unfounded, cut_planes, find_window, keep_people
from figureground.vision.people import PersonModel
from figureground.vision.resample import at_scale, shrink
from figureground.vision.shapes import grow
from figureground.vision.windows import Window

_TILES_AT_ONCE = 32  # few enough for the refiner's features to stay in the cache
_WIDEST_PLATE = 8  # times the frame's shape; scaling a thinner strip to cover it would fill memory
_SURPRISE = 0.08  # share of the frame that changes sides between one matte and the next
_SEGMENT_EVERY = 6  # frames, while the plate has gaps that someone may step into
_UNPLATED = 0.004  # share of the frame that the subject may have outside the plate
_NO_PLATE = np.zeros((2, 2), np.uint32)


class Sketch(NamedTuple):
    """A frame with its coarse matte: all that `Matter.refine` needs."""

    frame: Pixels
    coarse: tiles.Coarse | None  # None where the whole frame is background
    plates: dict[int, tiles.Words]
    homography: Homography


class Matter:
    """Mattes the frames of one scene as they come, best against a plate of the empty scene.

    Unlike the paper's, the network is small, sees a shrunk frame and no future ones; only tiles
    along the outline are worked on at full resolution. Give frames in order: motion is a cue, and
    the plate's alignment and lighting are fitted around where the subject last was.

    Parameters
    ----------
    plate
        RGB uint8 (H, W, 3), of any size, exposure and white balance; or the result of
        `figureground.background.estimate_plate`. Where there is no plate, people are kept.
    only_people
        Drop whatever else differs from the plate, such as cars and waving trees.
    model, people
        The matting and person models; by default the shipped ones, on all cores.

    Examples
    --------
    >>> matte = Matter(plate).matte(frame)  # doctest: +SKIP
    >>> matte.alpha, matte.foreground  # doctest: +SKIP
    """

    _subject: Mask | None

    def __init__(
        self,
        plate: ArrayLike | None = None,
        *,
        only_people: bool = False,
        model: MattingModel | None = None,
        people: PersonModel | None = None,
    ) -> None:
        unseen = getattr(plate, "unseen", None)
        image = np.asarray(plate) if hasattr(plate, "__array__") else plate
        self._plate = None if plate is None else as_frame(image, "plate").copy()
        self._unseen = None
        if self._plate is not None and unseen is not None:
            self._unseen = as_mask(unseen, self._plate.shape[:2], "unseen")
        self._model = model or MattingModel(threads=thread_budget(None))
        self._people = people or PersonModel(threads=thread_budget(None))
        self._only_people = only_people
        self._tracker: PlateTracker | None = None
        self._begin(())

    def matte(self, frame: Pixels, *, person: Mask | Floats | None = None) -> Matte:
        """The subject of an RGB uint8 (H, W, 3) frame.

        `person` is your own segmentation of it, bool or in 0..1, in place of the person model's.
        Raises `PlateError` until one frame has shown the plate's scene.
        """
        return self.refine(self.sketch(frame, person))

    def lock_on(self, frame: Pixels) -> bool:
        """Align the plate to this frame afresh, and say whether the two show the same scene.

        Use it on a later frame before matting a clip that opens in black or on a covered lens.
        """
        frame = as_frame(frame, "frame")
        height, width = frame.shape[:2]
        if self._plate is not None:
            stretch = width / height * self._plate.shape[0] / self._plate.shape[1]
            if max(stretch, 1 / stretch) > _WIDEST_PLATE:
                return False
            tracker = PlateTracker(self._plate, width, height, self._unseen)
            if not tracker.lock_on(shrink(frame, working_ratios(width, height)[0])):
                return False
            self._tracker = tracker
        self._begin(frame.shape)
        return True

    def sketch(self, frame: Pixels, person: Mask | Floats | None = None) -> Sketch:
        """The first half of `matte`, which has state and must see the frames in order."""
        frame = as_frame(frame, "frame")
        if frame.shape != self._shape and not self.lock_on(frame):
            raise PlateError("the plate does not show the scene of this frame.")
        ratio = working_ratios(frame.shape[1], frame.shape[0])[0]
        small, expected = shrink(frame, ratio), self._subject
        own = None if person is None else _own_segmentation(person, frame, small)
        self._history.add(small)
        self._segmented += 1
        coarse, subject = self._estimate(small, ratio, expected, own, afresh=expected is None)
        if expected is None or np.count_nonzero(subject ^ expected) > _SURPRISE * subject.size:
            # The plate was fitted around the wrong place; now the right one is known.
            coarse, subject = self._estimate(small, ratio, subject, own, afresh=True)
        if coarse:
            coarse = coarse._replace(alpha=self._history.steady("alpha", coarse.alpha))
        self._subject = subject
        levels = self._tracker.levels if self._tracker else {}
        return Sketch(frame, coarse, levels, self._seen[1].homography)

    def cues(self) -> Floats:
        """What the coarse network was shown of the last frame, all over it; for adapting."""
        height, width = self._seen[0].shape[:2]
        return cut_planes(*self._seen, Window(0, 0, width, height))[0]

    def refine(self, sketch: Sketch) -> Matte:
        """The second half of `matte`, which has no state and may run on another thread."""
        frame, coarse = sketch.frame, sketch.coarse
        if coarse is None:
            return Matte(np.zeros((*frame.shape[:2], 4), np.uint8))
        coarse_ratio, *ratios = working_ratios(frame.shape[1], frame.shape[0])
        alpha, above = coarse.alpha, coarse_ratio
        for ratio in ratios:
            scale = coarse_ratio // ratio
            known = coarse._replace(alpha=alpha, alpha_ratio=above // ratio, guide_ratio=scale)
            to_plate = at_scale(sketch.homography, scale)
            matte = self._refine_edges(
                shrink(frame, ratio), sketch.plates.get(ratio, _NO_PLATE), to_plate, known
            )
            if ratio > 1:
                alpha, above = matte.alpha, ratio
        return matte

    def _begin(self, shape: tuple[int, ...]) -> None:
        self._shape, self._history, self._segmented = shape, History(), _SEGMENT_EVERY
        self._subject = None

    def _estimate(
        self, small: Pixels, ratio: int, expected: Mask | None, own: Floats | None, *, afresh: bool
    ) -> tuple[tiles.Coarse | None, Mask]:
        plate = self._tracker.fit(small, expected) if self._tracker else FittedPlate.absent(small)
        person, trust = (
            (own, FRESH) if own is not None else self._segment(small, plate, expected, afresh)
        )
        others = [person, np.full_like(person, trust), *self._history.motion()]
        self._seen = small, plate, others
        alpha, coarse = np.zeros(small.shape[:2], np.float32), None
        if window := find_window(small, plate, expected, person):
            cues, guide = cut_planes(small, plate, others, window)
            found, guide[:6] = self._model.estimate(cues)
            inside = window.of(alpha)
            inside[:] = found[: inside.shape[0], : inside.shape[1]]
            if self._only_people:
                keep_people(alpha, person)
            clear_unfounded(alpha, small, plate, person)
            coarse = tiles.Coarse(alpha, ratio, guide, ratio, window.y, window.x)
        return coarse, grow(alpha > 0.3, 3)

    def _segment(
        self, small: Pixels, plate: FittedPlate, expected: Mask | None, afresh: bool
    ) -> tuple[Floats, float]:
        """The person cue, which is costly, and so is left out while the plate serves."""
        unplated, nobody = ~plate.covered, np.zeros(small.shape[:2], np.float32)
        outside = 0 if expected is None else np.count_nonzero(expected & unplated)
        needed = self._only_people or outside > _UNPLATED * unplated.size or unplated.mean() > 0.2
        leans = self._model.leans_on_people
        if not (needed or afresh or leans or unplated.mean() > _UNPLATED):
            return nobody, 0
        if self._segmented >= (1 if needed or afresh else _SEGMENT_EVERY):
            found = self._people.probability(small)
            self._person = self._history.steady("person", found) if needed else found
            self._segmented = 0
        if needed or afresh or expected is None:
            return self._person, FRESH
        if not (leans or (self._person[unplated] > 0.5).any()):
            return nobody, 0
        # The network would draw a ghost where an old segmentation still has someone who has left.
        return self._person * (expected | unplated), STALE

    def _refine_edges(
        self, frame: Pixels, plate: tiles.Words, to_plate: Homography, coarse: tiles.Coarse
    ) -> Matte:
        kinds = tiles.classify(coarse, *frame.shape[:2])
        rgba, corners = tiles.paint_settled(frame, kinds), tiles.edge_corners(kinds)
        for first in range(0, len(corners), _TILES_AT_ONCE):
            some = corners[first : first + _TILES_AT_ONCE]
            features = tiles.describe(frame, plate, to_plate, coarse, some)
            tiles.paint_refined(self._model.refine(features), some, rgba)
        return Matte(rgba)


def _own_segmentation(person: Mask | Floats, frame: Pixels, small: Pixels) -> Floats:
    chance = np.asarray(person, np.float32)
    if chance.shape != frame.shape[:2] or not 0 <= chance.min() <= chance.max() <= 1:
        raise UsageError(
            f"person must be bool or in 0..1, of shape {frame.shape[:2]}, like the frame."
        )
    shrunk = cv2.resize(chance, small.shape[1::-1], interpolation=cv2.INTER_AREA)
    # The network expects a segmenter's soft outline.
    return cv2.GaussianBlur(shrunk, (0, 0), 1)
