"""Background Matting (Sengupta et al., CVPR 2020), frame by frame."""

from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from figureground._core.checks import as_frame, as_mask, check_type
from figureground._core.errors import PlateError
from figureground._core.threads import thread_budget
from figureground._core.types import Floats, Mask, Pixels
from figureground.matting import tiles
from figureground.matting.history import smooth
from figureground.matting.matte import Matte
from figureground.matting.memory import CoarseMemory, TileMemory
from figureground.matting.model import (
    COVERAGE,
    FRESH,
    STALE,
    STRIDE,
    MattingModel,
    run_coarse,
)
from figureground.matting.observing import Observation, Observer, PersonCue, follow
from figureground.matting.plate import FittedPlate, PlateTracker, track_plate
from figureground.matting.plate_validation import PlateValidator, reconcile
from figureground.matting.refining import CoarseFrame, overruled, refine
from figureground.matting.scales import working_ratios
from figureground.matting.subjects import SubjectRule
from figureground.matting.window import cut_planes, find_window
from figureground.vision.people.following import PersonFollower
from figureground.vision.people.model import PersonModel, default_people
from figureground.vision.people.regions import holds_person, shows_person
from figureground.vision.shapes import grow
from figureground.vision.windows import Window

# Chosen by hand.
_JUMP = 0.08  # share of the frame that changes sides between one matte and the next
_UNCOVERED_SUBJECT = 0.008  # share of the frame that the subject may have outside the plate
_UNCOVERED_ROOM = 0.1  # share of the frame outside the plate in which someone could go unnoticed
_SEARCH_EVERY = 16  # frames; a search for the plate costs as much as several
_SUBJECT_ALPHA = 0.3  # from which the scene counts as hidden
_SUBJECT_MARGIN = 3  # pixels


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
    _memory: CoarseMemory | None
    _edges: dict[int, TileMemory]  # of the last frame, once it is refined
    _last_alpha: Floats | None
    _person: PersonCue | None  # of this frame, if it was needed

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
        self._people = people or default_people()
        self._follower = PersonFollower(self._people, is_thorough=False)
        self._only_people = only_people
        self._has_people = True if only_people else has_people
        self._tracker: PlateTracker | None = None
        self._observer = self._new_observer()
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
        if not self._align(as_frame(frame, "frame")):
            return False
        self._observer = self._new_observer()
        return True

    def estimate_coarse(self, frame: Pixels, person: Mask | Floats | None = None) -> CoarseFrame:
        """The first half of `matte`, with the same arguments. It must see the frames in order.

        Returns
        -------
        What `refine` takes. It refers to `frame`, which must not change until then.
        """
        return self._estimate_coarse(self._observer.observe(frame, person))

    def refine(self, estimate: CoarseFrame) -> Matte:
        """The second half of `matte`. It may run on other threads.

        Edges are steadier if the frame before has been refined by then.

        Parameters
        ----------
        estimate
            From `estimate_coarse`.
        """
        check_type(estimate, CoarseFrame, "estimate")
        return refine(self._model, estimate)

    def _new_observer(self) -> Observer:
        """With no plate, every frame needs the person network, so that can run ahead too."""
        return Observer(PersonFollower(self._people) if self._plate is None else None)

    def _align(self, frame: Pixels) -> bool:
        if self._plate is not None:
            tracker = track_plate(self._plate, self._unseen, frame, may_mirror=self._unseen is None)
            if tracker is None:
                return False
            self._tracker = tracker
        self._begin(frame.shape)
        return True

    def _begin(self, shape: tuple[int, ...]) -> None:
        self._shape = shape
        self._frames_without_plate = None
        self._begin_shot()

    def _begin_shot(self) -> None:
        self._rule = SubjectRule(
            only_people=self._only_people,
            is_estimated=self._unseen is not None,
            has_people=self._has_people,
        )
        self._validator = PlateValidator()
        self._follower.reset()
        self._memory = None
        self._edges = {}
        self._subject = self._last_alpha = None

    def _estimate_coarse(self, seen: Observation) -> CoarseFrame:
        if seen.frame.shape != self._shape:
            if not self._align(seen.frame):
                raise PlateError("the plate does not show the scene of this frame.")
        elif seen.is_cut:
            self._begin_shot()
            self._frames_without_plate = 0
        self._search_for_plate(seen.small)
        self._person = seen.person
        tracker = self._tracker if self._frames_without_plate is None else None

        expected = self._subject
        coarse, memory = self._estimate(seen, tracker, expected)
        found = _subject_of(coarse, seen.small)
        has_jumped = expected is None or np.count_nonzero(found ^ expected) > _JUMP * found.size
        if tracker and has_jumped:
            # The plate was fitted around the wrong place; now the right one is known.
            coarse, memory = self._estimate(seen, tracker, found)
        self._memory = memory
        if coarse:
            kept = self._kept(coarse.alpha, seen, has_plate=tracker is not None)
            coarse = overruled(coarse, kept)
            if not self._model.has_memory and self._last_alpha is not None:
                coarse = coarse._replace(alpha=smooth(kept, self._last_alpha, seen.motion[0]))
            self._last_alpha = coarse.alpha
        self._subject = _subject_of(coarse, seen.small)
        levels = tracker.levels if tracker else {}
        homography = self._seen[1].homography
        last_edges, self._edges = self._edges, {}
        return CoarseFrame(seen.frame, coarse, levels, homography, last_edges, self._edges)

    def _kept(self, found: Floats, seen: Observation, *, has_plate: bool) -> Floats:
        """The part of the network's alpha that is the subject."""
        plate = self._seen[1]
        person = self._person.probability if self._person else None
        alpha = self._rule.apply(
            found, seen.small, plate, person, partial(self._holds_person, seen)
        )
        if has_plate and self._rule.has_people:
            self._validator.note_hidden(found - alpha > 0.5, seen.small, plate)
        return alpha if seen.bars is None else alpha * ~seen.bars

    def _holds_person(self, seen: Observation, blob: Mask) -> bool:
        if self._person and shows_person(self._person.probability, blob):
            return True
        if seen.is_given:
            return False
        if holds_person(self._people, seen.frame, blob):
            return True
        # A first frame may be the only one, so the network gets a second, wider look at it.
        is_first = self._subject is None and self._person is None
        return is_first and shows_person(self._follower.update(seen.frame, seen.small), blob)

    def _search_for_plate(self, small: Pixels) -> None:
        """After a cut, find out if the plate shows this shot. A fade-in may hide that at first."""
        if self._tracker is None or self._frames_without_plate is None:
            return
        count = self._frames_without_plate
        is_due = count % _SEARCH_EVERY == 0 or count.bit_count() == 1
        self._frames_without_plate = None if is_due and self._tracker.lock_on(small) else count + 1

    def _estimate(
        self, seen: Observation, tracker: PlateTracker | None, expected: Mask | None
    ) -> tuple[tiles.Coarse | None, CoarseMemory | None]:
        """The coarse network's matte, in which the subject is `expected` to hide the scene."""
        frame, small, bars = seen.frame, seen.small, seen.bars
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
        person, trust = self._person_cue(seen, uncovered, expected)
        if tracker and self._unseen is not None and self._person:
            plate, person = reconcile(plate, small, person)
            self._person = PersonCue(person, trust)
        others = [person, np.broadcast_to(trust, person.shape), *seen.motion]
        self._seen = small, plate, others
        window = find_window(small, plate, expected, person)
        if window is None:
            return None, None
        if not self._model.is_on_cpu:
            window = Window.around(0, 0, small.shape[1], len(small), STRIDE)
        cues, guide = cut_planes(small, plate, others, window)
        is_bare = not cues[COVERAGE].any()
        last = self._memory
        states = last.within(window) if last and last.is_bare == is_bare else None
        found, guide[:6], states = run_coarse(self._model, cues, states)
        alpha = np.zeros(small.shape[:2], np.float32)
        inside = window.of(alpha)
        inside[:] = found[: inside.shape[0], : inside.shape[1]]
        ratio = working_ratios(frame.shape[1], frame.shape[0])[0]
        coarse = tiles.Coarse(alpha, ratio, guide, ratio, window.y, window.x)
        return coarse, CoarseMemory(states, window, is_bare)

    def _person_cue(self, seen: Observation, uncovered: Mask, expected: Mask | None) -> PersonCue:
        """The person network's answer, which is costly, and is left out while the plate serves."""
        outside = 0 if expected is None else np.count_nonzero(expected & uncovered) / uncovered.size
        # An estimated plate may hold the person, and older networks expect the cue at the start.
        starts_with_cue = self._unseen is not None or not self._model.has_memory
        if self._person is None and (
            (self._subject is None and starts_with_cue)
            or self._rule.wants_outlines
            or self._model.leans_on_people
            or outside > _UNCOVERED_SUBJECT
            or np.count_nonzero(uncovered) > _UNCOVERED_ROOM * uncovered.size
        ):
            self._person = follow(self._follower, seen.frame, seen.small)
        if self._person:
            return self._person if self._model.has_memory else self._person._replace(trust=FRESH)
        if outside and self._last_alpha is not None:
            # Across a thin gap in the plate, the last matte says enough.
            return PersonCue(self._last_alpha, STALE)
        return PersonCue(np.zeros(uncovered.shape, np.float32), 0)


def observe(matter: Matter, frame: Pixels, person: Mask | Floats | None) -> Observation:
    """The first part of `Matter.estimate_coarse`, which may run ahead on another thread."""
    return matter._observer.observe(frame, person)


def estimate_observed(matter: Matter, seen: Observation) -> CoarseFrame:
    """The rest of `Matter.estimate_coarse`."""
    return matter._estimate_coarse(seen)


def last_cues(matter: Matter) -> Floats:
    """The coarse network's cues over the whole of the last frame, for adapting."""
    height, width = matter._seen[0].shape[:2]
    return cut_planes(*matter._seen, Window(0, 0, width, height))[0]


def _subject_of(coarse: tiles.Coarse | None, small: Pixels) -> Mask:
    """Where the scene is hidden, with a margin."""
    if coarse is None:
        return np.zeros(small.shape[:2], bool)
    return grow(coarse.alpha > _SUBJECT_ALPHA, _SUBJECT_MARGIN)
