"""Background Matting (Sengupta et al., CVPR 2020), frame by frame."""

from functools import partial
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike

from figureground._core.checks import as_frame, as_mask, as_probability, check_type
from figureground._core.errors import PlateError, UsageError
from figureground._core.threads import thread_budget
from figureground._core.types import Floats, Homography, Mask, Pixels
from figureground.matting import tiles
from figureground.matting.history import History
from figureground.matting.matte import Matte
from figureground.matting.model import (
    FRESH,
    STALE,
    STRIDE,
    TILES_AT_ONCE,
    MattingModel,
    run_coarse,
    run_refiner,
)
from figureground.matting.plate import FittedPlate, PlateTracker, track_plate
from figureground.matting.plate_validation import PlateValidator, reconcile
from figureground.matting.scales import working_ratios
from figureground.matting.subjects import SubjectRule
from figureground.matting.window import cut_planes, find_window
from figureground.vision.bars import find_bars
from figureground.vision.people.following import PersonFollower
from figureground.vision.people.model import PersonModel
from figureground.vision.people.regions import holds_person, shows_person
from figureground.vision.resample import at_scale, shrink
from figureground.vision.shapes import grow
from figureground.vision.shots import ShotDetector, Transition
from figureground.vision.windows import Window

# Chosen by hand.
_JUMP = 0.08  # share of the frame that changes sides between one matte and the next
_UNCOVERED_SUBJECT = 0.008  # share of the frame that the subject may have outside the plate
_UNCOVERED_ROOM = 0.1  # share of the frame outside the plate in which someone could go unnoticed
_SEARCH_EVERY = 16  # frames; a search for the plate costs as much as several
_SUBJECT_ALPHA = 0.3  # from which the scene counts as hidden
_SUBJECT_MARGIN = 3  # pixels

_NO_PLATE = np.zeros((2, 2), np.uint32)


class CoarseFrame(NamedTuple):
    """A frame with its coarse matte: all that `Matter.refine` needs.

    Attributes
    ----------
    frame
        RGB uint8 (H, W, 3).
    coarse
        The coarse network's result, or None if the whole frame is background.
    plates, homography
        The plate at each level of refinement, and the map to it from the shrunk frame.
    """

    frame: Pixels
    coarse: tiles.Coarse | None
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
        Drop also what travels through the plate's scene, such as cars and pets.
    has_people
        Whether anyone will appear. By default that is found out on the way, and until someone is
        seen, all that differs from the plate is kept.
    model, people
        The matting and person models; by default the shipped ones, on all cores.

    References
    ----------
    S. Sengupta, V. Jayaram, B. Curless, S. Seitz and I. Kemelmacher-Shlizerman, "Background
    Matting: The World is Your Green Screen", CVPR 2020.

    Examples
    --------
    >>> frame = next(iter(Excerpt(open_clip("walk.mp4"), start=2)))
    >>> matte = Matter(read_image("plate.jpg")).matte(frame)
    >>> matte.alpha.shape, matte.over((0, 177, 64)).shape
    ((540, 960), (540, 960, 3))
    """

    _subject: Mask | None  # of the last frame
    _frames_without_plate: int | None  # of a shot that the plate has not been found to show
    _person: Floats | None  # of this frame, if it was needed

    def __init__(
        self,
        plate: ArrayLike | None = None,
        *,
        only_people: bool = False,
        has_people: bool | None = None,
        model: MattingModel | None = None,
        people: PersonModel | None = None,
    ) -> None:
        check_type(model, MattingModel, "model", optional=True)
        check_type(people, PersonModel, "people", optional=True)
        unseen = getattr(plate, "unseen", None)
        image = np.asarray(plate) if hasattr(plate, "__array__") else plate
        self._plate = None if plate is None else as_frame(image, "plate").copy()
        self._unseen = None
        if self._plate is not None and unseen is not None:
            self._unseen = as_mask(unseen, self._plate.shape[:2], "unseen")
        self._model = model or MattingModel(threads=thread_budget(None))
        self._people = people or PersonModel(threads=thread_budget(None))
        self._follower = PersonFollower(self._people, is_thorough=plate is None)
        self._only_people = only_people
        self._has_people = True if only_people else has_people
        self._tracker: PlateTracker | None = None
        self._begin(())

    def matte(self, frame: Pixels, *, person: Mask | Floats | None = None) -> Matte:
        """The subject of the next frame.

        Parameters
        ----------
        frame
            RGB uint8 (H, W, 3).
        person
            Your own (H, W) segmentation in place of the person model's: bool, floats in 0..1 or
            integers in 0..255.

        Raises
        ------
        PlateError
            Until one frame has shown the plate's scene.
        """
        return self.refine(self.estimate_coarse(frame, person))

    def lock_on(self, frame: Pixels) -> bool:
        """Align the plate to this frame afresh, and say whether the two show the same scene.

        Use it on a later frame before matting a clip that opens in black or on a covered lens.
        """
        frame = as_frame(frame, "frame")
        if self._plate is not None:
            tracker = track_plate(self._plate, self._unseen, frame, may_mirror=self._unseen is None)
            if tracker is None:
                return False
            self._tracker = tracker
        self._begin(frame.shape)
        return True

    def estimate_coarse(self, frame: Pixels, person: Mask | Floats | None = None) -> CoarseFrame:
        """The first half of `matte`, with the same arguments. It must see the frames in order.

        Returns
        -------
        What `refine` takes. It refers to `frame`, which must not change until then.
        """
        frame = as_frame(frame, "frame")
        if frame.shape != self._shape and not self.lock_on(frame):
            raise PlateError("the plate does not show the scene of this frame.")
        ratio = working_ratios(frame.shape[1], frame.shape[0])[0]
        small = shrink(frame, ratio)
        if self._shots.update(small) is Transition.CUT:
            self._begin_shot()
            self._frames_without_plate = 0
        self._search_for_plate(small)
        self._history.add(small)
        self._person = None if person is None else _own_segmentation(person, frame, small)
        bars = find_bars(small)
        tracker = self._tracker if self._frames_without_plate is None else None

        expected = self._subject
        coarse = self._estimate(frame, small, tracker, bars, expected)
        found = _subject_of(coarse, small)
        has_jumped = expected is None or np.count_nonzero(found ^ expected) > _JUMP * found.size
        if tracker and has_jumped:
            # The plate was fitted around the wrong place; now the right one is known.
            coarse = self._estimate(frame, small, tracker, bars, found)
        if coarse:
            alpha = self._rule.apply(
                coarse.alpha,
                small,
                self._seen[1],
                self._person,
                partial(self._holds_person, frame, is_given=person is not None),
            )
            if tracker and self._rule.has_people:
                self._validator.note_hidden(coarse.alpha - alpha > 0.5, small, self._seen[1])
            alpha = alpha if bars is None else alpha * ~bars
            coarse = coarse._replace(alpha=self._history.smooth(alpha))
        self._subject = _subject_of(coarse, small)
        levels = tracker.levels if tracker else {}
        return CoarseFrame(frame, coarse, levels, self._seen[1].homography)

    def refine(self, estimate: CoarseFrame) -> Matte:
        """The second half of `matte`. It has no state, so it may run on other threads.

        Parameters
        ----------
        estimate
            From `estimate_coarse`.
        """
        check_type(estimate, CoarseFrame, "estimate")
        frame = estimate.frame
        coarse = estimate.coarse
        if coarse is None:
            return Matte(np.zeros((*frame.shape[:2], 4), np.uint8), frame=frame)
        coarse_ratio, *ratios = working_ratios(frame.shape[1], frame.shape[0])
        alpha = coarse.alpha
        above = coarse_ratio
        for ratio in ratios:
            scale = coarse_ratio // ratio
            known = coarse._replace(alpha=alpha, alpha_ratio=above // ratio, guide_ratio=scale)
            to_plate = at_scale(estimate.homography, scale)
            matte = self._refine_edges(
                shrink(frame, ratio), estimate.plates.get(ratio, _NO_PLATE), to_plate, known
            )
            if ratio > 1:
                alpha = matte.alpha
                above = ratio
        return matte

    def _begin(self, shape: tuple[int, ...]) -> None:
        self._shape = shape
        self._shots = ShotDetector()
        self._frames_without_plate = None
        self._begin_shot()

    def _begin_shot(self) -> None:
        self._history = History()
        self._rule = SubjectRule(
            only_people=self._only_people,
            is_estimated=self._unseen is not None,
            has_people=self._has_people,
        )
        self._validator = PlateValidator()
        self._follower.reset()
        self._subject = None

    def _holds_person(self, frame: Pixels, blob: Mask, *, is_given: bool) -> bool:
        if self._person is not None and shows_person(self._person, blob):
            return True
        return not is_given and holds_person(self._people, frame, blob)

    def _search_for_plate(self, small: Pixels) -> None:
        """After a cut, find out if the plate shows this shot. A fade-in may hide that at first."""
        if self._tracker is None or self._frames_without_plate is None:
            return
        count = self._frames_without_plate
        is_due = count % _SEARCH_EVERY == 0 or count.bit_count() == 1
        self._frames_without_plate = None if is_due and self._tracker.lock_on(small) else count + 1

    def _estimate(
        self,
        frame: Pixels,
        small: Pixels,
        tracker: PlateTracker | None,
        bars: Mask | None,
        expected: Mask | None,
    ) -> tiles.Coarse | None:
        """The coarse network's matte, in which the subject is `expected` to hide the scene."""
        plate = FittedPlate.absent(small)
        if tracker:
            hiding = expected
            if bars is not None:
                hiding = bars if expected is None else bars | expected
            plate = self._validator.validate(
                tracker.fit(small, hiding), small, hiding, self._rule.has_people
            )
        uncovered = ~plate.covered
        if bars is not None:
            plate = plate._replace(covered=plate.covered & ~bars)
            uncovered = uncovered & ~bars
        person, freshness = self._person_cue(frame, small, uncovered, expected)
        if tracker and self._unseen is not None and self._person is not None:
            plate, person = reconcile(plate, small, self._person)
            self._person = person
        others = [person, np.full_like(person, freshness), *self._history.motion()]
        self._seen = small, plate, others
        window = find_window(small, plate, expected, person)
        if window is None:
            return None
        if not self._model.is_on_cpu:
            window = Window.around(0, 0, small.shape[1], len(small), STRIDE)
        cues, guide = cut_planes(small, plate, others, window)
        found, guide[:6] = run_coarse(self._model, cues)
        alpha = np.zeros(small.shape[:2], np.float32)
        inside = window.of(alpha)
        inside[:] = found[: inside.shape[0], : inside.shape[1]]
        ratio = working_ratios(frame.shape[1], frame.shape[0])[0]
        return tiles.Coarse(alpha, ratio, guide, ratio, window.y, window.x)

    def _person_cue(
        self, frame: Pixels, small: Pixels, uncovered: Mask, expected: Mask | None
    ) -> tuple[Floats, float]:
        """The person network's answer, which is costly, and is left out while the plate serves."""
        outside = 0 if expected is None else np.count_nonzero(expected & uncovered) / uncovered.size
        if self._person is None and (
            self._subject is None
            or self._rule.wants_outlines
            or self._model.leans_on_people
            or outside > _UNCOVERED_SUBJECT
            or np.count_nonzero(uncovered) > _UNCOVERED_ROOM * uncovered.size
        ):
            self._person = self._follower.update(frame, small)
        if self._person is not None:
            return self._person, FRESH
        if outside:
            # Across a thin gap in the plate, the last matte says enough.
            return self._history.last_alpha, STALE
        return np.zeros(uncovered.shape, np.float32), 0

    def _refine_edges(
        self, frame: Pixels, plate: tiles.Words, to_plate: Homography, coarse: tiles.Coarse
    ) -> Matte:
        kinds = tiles.classify(coarse, *frame.shape[:2])
        rgba = tiles.paint_settled(frame, kinds)
        corners = tiles.edge_corners(kinds)
        for first in range(0, len(corners), TILES_AT_ONCE):
            some = corners[first : first + TILES_AT_ONCE]
            features = tiles.describe(frame, plate, to_plate, coarse, some)
            tiles.paint_refined(run_refiner(self._model, features), some, rgba)
        return Matte(rgba, frame=frame)


def last_cues(matter: Matter) -> Floats:
    """The coarse network's cues over the whole of the last frame, for adapting."""
    height, width = matter._seen[0].shape[:2]
    return cut_planes(*matter._seen, Window(0, 0, width, height))[0]


def _subject_of(coarse: tiles.Coarse | None, small: Pixels) -> Mask:
    """Where the scene is hidden, with a margin."""
    if coarse is None:
        return np.zeros(small.shape[:2], bool)
    return grow(coarse.alpha > _SUBJECT_ALPHA, _SUBJECT_MARGIN)


def _own_segmentation(person: Mask | Floats, frame: Pixels, small: Pixels) -> Floats:
    probability = as_probability(person, "person")
    if probability.shape != frame.shape[:2]:
        raise UsageError(f"`person` is {probability.shape}, but the frame is {frame.shape[:2]}.")
    shrunk = cv2.resize(probability, small.shape[1::-1], interpolation=cv2.INTER_AREA)
    # The network expects a segmenter's soft outline.
    return cv2.GaussianBlur(shrunk, (0, 0), 1)
