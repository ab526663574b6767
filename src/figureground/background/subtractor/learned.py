"""Our own background subtractor, which works live."""

import numpy as np

from figureground._core.checks import as_frame, check_same_size
from figureground._core.errors import UsageError
from figureground._core.types import Floats, Mask, Pixels
from figureground.background.model.change import UNSEEN, ChangeModel, Cues
from figureground.background.model.differences import find_windows, measure
from figureground.background.model.lighting import Light
from figureground.background.model.outlines import unfounded
from figureground.background.model.running_average import Scene
from figureground.background.model.sizes import at_full_size, working_ratio
from figureground.background.model.stabilising import Steadier
from figureground.background.plate.estimation import Plate
from figureground.background.subtractor.still_people import Sitters
from figureground.vision.camera import corner_shift
from figureground.vision.resample import shrink
from figureground.vision.shapes import grow
from figureground.vision.shots import ShotDetector, Transition, is_blank, same_scene

_PLATE_AGE = 50  # frames that a plate is worth
_WATCH_EVERY = 64  # frames
_CHECK_EVERY, _CHECKS = 3, 4  # frames, and failed checks after which a figure is given up
_DARK = 40  # a mean level; a darker model holds too little to be brightened
_SETTLED = 25  # frames after which a camera that was knocked has a new viewpoint
_NEW_LIGHT = 0.4  # the logarithm of a gain
_FAR = 0.08  # of the frame's side
_SPREAD = 0.005  # of the frame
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
    model
        By default the shipped weights, on one thread.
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
    ) -> None:
        if not patience >= 1:
            raise UsageError(f"patience must be 1 frame or more, not {patience}.")
        self._model, self._patience = model or ChangeModel(), min(patience, 1e9)
        self._shape: tuple[int, ...] | None = None
        self._shots = ShotDetector()
        self._sitters: Sitters | None = None
        if plate is not None:
            image = as_frame(plate.image if isinstance(plate, Plate) else plate, "plate")
            self._shape, small = image.shape, shrink(image, working_ratio(image.shape))
            known = (plate.spread, _PLATE_AGE) if isinstance(plate, Plate) else ()
            self._begin(Scene(small, *known))
            if isinstance(plate, Plate) and plate.unseen.any():
                self._sitters = Sitters(plate.unseen, small.shape)

    def update(self, frame: Pixels) -> Mask:
        """Classify and learn an RGB uint8 (H, W, 3) frame; the result is true for foreground."""
        frame = as_frame(frame, "frame")
        check_same_size(frame, self._shape or frame.shape)
        small = shrink(frame, working_ratio(frame.shape))
        transition = self._shots.update(small)
        if self._shape is not None and self._shots.is_blank and not is_blank(self._lit):
            return np.zeros(frame.shape[:2], bool)
        is_elsewhere = transition is Transition.CUT and not same_scene(self._lit, small)
        if self._shape is None or is_elsewhere or self._is_another_scene():
            self._shape, self._sitters = frame.shape, None
            self._begin(Scene(small))
        self._keep_up()
        steady, lit = self._steady(small)
        misses, gray = measure(steady, lit)
        motion = gray - (gray if self._gray is None else self._gray)
        scene = self._scene
        windows = find_windows(misses, scene.spread, self._figures)
        probabilities = self._model.compare(Cues(steady, lit, scene.spread, motion), windows)
        if self._sitters:
            self._sitters.mark(steady, probabilities)
        scene.learn(self._light.remove(steady), misses, motion, probabilities, self._patience)
        self._gray, self._figures, self._lit = gray, probabilities[0] > 127, lit
        if windows and self._frames % _CHECK_EVERY == 0:
            doubted = unfounded(self._figures, steady, lit)
            scene.distrust(
                doubted & ~self._sitters.place if self._sitters else doubted, 1 / _CHECKS
            )
        self._shown = self._without_dissolve(probabilities[0], transition)
        return at_full_size(self._steadier.to_frame(self._shown), frame.shape) > 127

    @property
    def background(self) -> Pixels:
        """RGB uint8 (H, W, 3): the model of the empty scene, as the last frame would see it."""
        if self._shape is None:
            raise UsageError("the model is empty; give update() a frame first.")
        return at_full_size(self._steadier.to_frame(self._lit), self._shape).copy()

    def _begin(self, scene: Scene) -> None:
        shape = scene.spread.shape
        self._scene, self._light, self._steadier = (
            scene,
            Light(*shape),
            Steadier(scene.plate.copy()),
        )
        self._lit, self._figures = scene.plate.copy(), np.zeros(shape, bool)
        self._shown = np.zeros(shape, np.uint8)
        self._gray = None
        self._frames = 0

    def _without_dissolve(self, probability: Pixels, transition: Transition) -> Pixels:
        """While the whole picture blends, a sudden spread of foreground is the next shot."""
        if transition is not Transition.BLEND:
            return probability
        shown = self._shown > 127
        has_spread = np.mean(probability > 127) > 2 * shown.mean() + _SPREAD
        return probability * grow(shown, 2) if has_spread else probability

    def _is_another_scene(self) -> bool:
        # A model that has hardly begun, perhaps on a black leader, is not worth waiting for.
        lost = self._steadier.frames_lost >= min(_LOST, 1 + self._frames // 2)
        dawned = self._light.overall.min() > _NEW_LIGHT and self._scene.plate.mean() < _DARK
        return bool(dawned or (lost and self._light.unexplained > 0.4))

    def _keep_up(self) -> None:
        """Move the model to where the camera now points, and to the light that there now is."""
        steadier, scene = self._steadier, self._scene
        self._frames += 1
        steadier.frames_settled += 1
        aside = steadier.homography is not None and (
            steadier.frames_settled > _SETTLED
            or corner_shift(np.eye(3), steadier.homography, scene.plate)
            > _FAR * max(scene.plate.shape)
        )
        if aside or np.abs(self._light.overall).max() > _NEW_LIGHT:
            moved = Scene(steadier.to_frame(self._lit))
            moved.planes[:] = [steadier.to_frame(plane) for plane in scene.planes]
            moved.spread[steadier.to_frame(np.ones_like(scene.spread), outside=0) < 0.5] = UNSEEN
            frames, figures = self._frames, steadier.to_frame(self._figures.view(np.uint8)) > 0
            if self._sitters:
                self._sitters.place = steadier.to_frame(self._sitters.place.view(np.uint8)) > 0
            self._begin(moved)
            self._frames, self._figures = frames, figures
        elif self._frames % _WATCH_EVERY == 0 or self._frames in (8, 24):
            steadier.watch(scene.plate.copy())

    def _steady(self, small: Pixels) -> tuple[Pixels, Pixels]:
        """The frame from the model's viewpoint, and the model in the frame's light."""
        steadier = self._steadier
        hidden = grow(self._figures, 4)
        shaking = steadier.frames_settled < 2 or steadier.frames_lost
        steady = small if shaking else steadier.to_scene(small, self._lit)
        if shaking or self._light.unexplained > 0.4 or steadier.has_moved(steady, self._lit):
            steadier.follow(small, hidden)
            steady = steadier.to_scene(small, self._lit)
        self._light.fit(steady, self._scene.plate, hidden)
        return steady, self._light.apply(self._scene.mean)
