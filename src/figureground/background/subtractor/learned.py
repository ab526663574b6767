"""Our own background subtractor, which works live."""

from numbers import Real

import numpy as np

from figureground._core.checks import as_frame, check_same_size, check_type
from figureground._core.errors import UsageError
from figureground._core.types import Floats, Mask, Pixels
from figureground.background.model.change import UNSEEN, ChangeModel, Cues, detect_change
from figureground.background.model.differences import difference, find_windows
from figureground.background.model.lighting import GainField
from figureground.background.model.outlines import without_edges
from figureground.background.model.running_average import RunningAverage
from figureground.background.model.sizes import at_full_size, working_ratio
from figureground.background.model.stabilising import Stabiliser
from figureground.background.plate.estimation import Plate
from figureground.background.subtractor.still_people import StillPeople
from figureground.vision.camera import corner_shift
from figureground.vision.people.model import PersonModel, default_people
from figureground.vision.resample import shrink
from figureground.vision.shapes import grow
from figureground.vision.shots import ShotDetector, Transition, is_blank, same_scene

# Chosen by hand.
_PLATE_AGE = 50  # frames that a plate is worth
_WATCH_EVERY = 64  # frames between updates of the picture that frames are aligned to
_EARLY_WATCHES = (8, 24)  # frames at which a young model's is updated too
_CHECK_EVERY = 3  # frames between checks of the figures' outlines
_CHECKS = 4  # failed checks after which a figure becomes background
_MISFIT = 0.4  # the share of the frame that light must fail to explain, if the camera moved
_DARK = 40  # a mean level; a darker model holds too little to be brightened
_SETTLED = 25  # frames after which a camera that was knocked has a new viewpoint
_NEW_LIGHT = 0.4  # the logarithm of a gain
_FAR = 0.08  # of the frame's side
_SUDDEN_GROWTH = 0.005  # of the frame
_LOST = 12  # frames after which footage that matches nothing shows a new scene


class Subtractor:
    """Finds what is not background in the frames of a fixed camera, as they come.

    A small network compares each frame with a running model of the background, after shake and
    changes of light are taken out. It also tells a figure in the frame from a ghost in the model,
    so someone who stops stays foreground, and someone who was there at first leaves no trace.
    After a cut to another scene it starts afresh.

    Parameters
    ----------
    plate
        The empty scene at the frames' size: an RGB image, or a `Plate` from `estimate_plate`.
        Where that is `unseen`, the person network looks for whoever hides it.
        By default the first frame stands in for it, and that frame's mask is empty.
    patience
        Frames after which a figure that has not left its place becomes background.
    model, people
        By default the shipped weights; the person model runs on all cores.

    Examples
    --------
    >>> subtractor = Subtractor()
    >>> masks = [subtractor.update(frame) for frame in Excerpt(open_clip("walk.mp4"), 2, 2.2)]
    >>> print(masks[0].any(), masks[-1].any())
    False True
    """

    _gray: Floats | None  # the last frame less the model
    _figures: Mask
    _lit: Pixels  # the model in the last frame's light
    _frames: int

    def __init__(
        self,
        plate: Pixels | Plate | None = None,
        *,
        patience: float = 15000,
        model: ChangeModel | None = None,
        people: PersonModel | None = None,
    ) -> None:
        check_type(model, ChangeModel, "model", optional=True)
        check_type(people, PersonModel, "people", optional=True)
        check_type(patience, Real, "patience")
        if not patience >= 1:
            raise UsageError(f"`patience` must be 1 frame or more, not {patience}.")
        self._model = model or ChangeModel()
        self._patience = min(patience, 1e9)
        self._shape: tuple[int, ...] | None = None
        self._shots = ShotDetector()
        self._still_people: StillPeople | None = None
        if plate is not None:
            image = as_frame(plate.image if isinstance(plate, Plate) else plate, "plate")
            self._shape = image.shape
            small = shrink(image, working_ratio(image.shape))
            known = (plate.spread, _PLATE_AGE) if isinstance(plate, Plate) else ()
            self._begin(RunningAverage(small, *known))
            if isinstance(plate, Plate) and plate.unseen.any():
                people = people or default_people()
                self._still_people = StillPeople(plate.unseen, small.shape, people)

    def update(self, frame: Pixels) -> Mask:
        """Classify and learn an RGB uint8 (H, W, 3) frame; return bool (H, W), true for figures."""
        frame = as_frame(frame, "frame")
        check_same_size(frame, self._shape or frame.shape)
        small = shrink(frame, working_ratio(frame.shape))
        transition = self._shots.update(small)
        if self._shape is not None and self._shots.is_blank and not is_blank(self._lit):
            return np.zeros(frame.shape[:2], bool)
        is_elsewhere = transition is Transition.CUT and not same_scene(self._lit, small)
        if self._shape is None or is_elsewhere or self._is_another_scene():
            self._shape = frame.shape
            self._still_people = None
            self._begin(RunningAverage(small))
        self._rebase()
        aligned, lit = self._align(small)
        distances, gray = difference(aligned, lit)
        motion = gray - (gray if self._gray is None else self._gray)
        scene = self._average
        windows = find_windows(distances, scene.spread, self._figures)
        cues = Cues(aligned, lit, scene.spread, motion)
        probabilities = detect_change(self._model, cues, windows)
        if self._still_people:
            self._still_people.mark(aligned, probabilities)
        scene.learn(self._light.remove(aligned), distances, motion, probabilities, self._patience)
        self._gray = gray
        self._figures = probabilities[0] > 127
        self._lit = lit
        if windows and self._frames % _CHECK_EVERY == 0:
            spurious = without_edges(self._figures, aligned, lit)
            if self._still_people:
                spurious &= ~self._still_people.place
            scene.expire(spurious, 1 / _CHECKS)
        self._shown = self._without_dissolve(probabilities[0], transition)
        return at_full_size(self._stabiliser.to_frame(self._shown), frame.shape) > 127

    @property
    def background(self) -> Pixels:
        """RGB uint8 (H, W, 3): the model of the empty scene, as the last frame would see it."""
        if self._shape is None:
            raise UsageError("the model is empty; give update() a frame first.")
        return at_full_size(self._stabiliser.to_frame(self._lit), self._shape).copy()

    def _begin(self, scene: RunningAverage) -> None:
        shape = scene.spread.shape
        self._average = scene
        self._light = GainField(*shape)
        self._stabiliser = Stabiliser(scene.plate.copy())
        self._lit = scene.plate.copy()
        self._figures = np.zeros(shape, bool)
        self._shown = np.zeros(shape, np.uint8)
        self._gray = None
        self._frames = 0

    def _without_dissolve(self, probability: Pixels, transition: Transition) -> Pixels:
        """While the whole picture blends, a sudden spread of foreground is the next shot."""
        if transition is not Transition.BLEND:
            return probability
        shown = self._shown > 127
        has_grown = np.mean(probability > 127) > 2 * shown.mean() + _SUDDEN_GROWTH
        return probability * grow(shown, 2) if has_grown else probability

    def _is_another_scene(self) -> bool:
        # A model that has hardly begun, perhaps on a black leader, is not worth waiting for.
        lost = self._stabiliser.frames_lost >= min(_LOST, 1 + self._frames // 2)
        has_brightened = (
            self._light.overall.min() > _NEW_LIGHT and self._average.plate.mean() < _DARK
        )
        return bool(has_brightened or (lost and self._light.unexplained > _MISFIT))

    def _rebase(self) -> None:
        """Move the model to where the camera now points, and to the light that there now is."""
        stabiliser = self._stabiliser
        scene = self._average
        self._frames += 1
        stabiliser.frames_settled += 1
        is_displaced = stabiliser.homography is not None and (
            stabiliser.frames_settled > _SETTLED
            or corner_shift(np.eye(3), stabiliser.homography, scene.plate)
            > _FAR * max(scene.plate.shape)
        )
        if is_displaced or np.abs(self._light.overall).max() > _NEW_LIGHT:
            moved = RunningAverage(stabiliser.to_frame(self._lit))
            moved.planes[:] = [stabiliser.to_frame(plane) for plane in scene.planes]
            moved.spread[stabiliser.to_frame(np.ones_like(scene.spread), outside=0) < 0.5] = UNSEEN
            frames = self._frames
            figures = stabiliser.to_frame(self._figures.view(np.uint8)) > 0
            if self._still_people:
                place = self._still_people.place.view(np.uint8)
                self._still_people.place = stabiliser.to_frame(place) > 0
            self._begin(moved)
            self._frames = frames
            self._figures = figures
        elif self._frames % _WATCH_EVERY == 0 or self._frames in _EARLY_WATCHES:
            stabiliser.watch(scene.plate.copy())

    def _align(self, small: Pixels) -> tuple[Pixels, Pixels]:
        """The frame from the model's viewpoint, and the model in the frame's light."""
        stabiliser = self._stabiliser
        hidden = grow(self._figures, 4)
        shaking = stabiliser.frames_settled < 2 or stabiliser.frames_lost
        aligned = small if shaking else stabiliser.to_scene(small, self._lit)
        is_misfit = self._light.unexplained > _MISFIT
        if shaking or is_misfit or stabiliser.has_moved(aligned, self._lit):
            stabiliser.follow(small, hidden)
            aligned = stabiliser.to_scene(small, self._lit)
        self._light.fit(aligned, self._average.plate, hidden)
        return aligned, self._light.apply(self._average.mean)
