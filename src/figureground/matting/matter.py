"""Background Matting (Sengupta et al., CVPR 2020), frame by frame."""

from typing import NamedTuple

import cv2
import numpy as np

from figureground._core.checks import as_frame
from figureground._core.errors import PlateError
from figureground._core.threads import thread_budget
from figureground._core.types import Homography, Mask, Pixels
from figureground.matting import tiles
from figureground.matting.matte import Matte
from figureground.matting.model import MattingModel
from figureground.matting.plate import PlateTracker
from figureground.matting.scales import working_ratios
from figureground.matting.window import clear_unfounded, cut_planes, find_window
from figureground.vision.resample import at_scale, shrink

_TILES_AT_ONCE = 32  # few enough for the refiner's features to stay in the cache
_WIDEST_PLATE = 8  # times the frame's shape; scaling a thinner strip to cover it would fill memory
_SURPRISE = 0.08  # share of the frame that changes sides between one matte and the next


class Sketch(NamedTuple):
    """A frame with its coarse matte: all that `Matter.refine` needs."""

    frame: Pixels
    coarse: tiles.Coarse | None  # None where the whole frame is background
    plates: dict[int, Pixels]
    homography: Homography


class Matter:
    """Mattes the frames of one scene against a photo of it without the subject.

    Unlike the paper's, the network is small and sees a shrunk frame; only tiles along the
    outline are worked on at full resolution. Give frames in order: the plate's alignment and
    lighting are fitted around where the subject last was.

    Parameters
    ----------
    plate
        RGB uint8 (H, W, 3), of any size, exposure and white balance.
    model
        By default the shipped weights, on the CPU with all its cores.

    Examples
    --------
    >>> matte = Matter(plate).matte(frame)  # doctest: +SKIP
    >>> matte.alpha, matte.foreground  # doctest: +SKIP
    """

    def __init__(self, plate: Pixels, *, model: MattingModel | None = None) -> None:
        self._plate = as_frame(plate, "plate").copy()
        self._model = model or MattingModel(threads=thread_budget(None))
        self._tracker: PlateTracker | None = None
        self._shape: tuple[int, ...] = ()
        self._subject: Mask | None = None

    def matte(self, frame: Pixels) -> Matte:
        """The subject of an RGB uint8 (H, W, 3) frame.

        Raises `PlateError` until one frame has shown the plate's scene.
        """
        return self.refine(self.sketch(frame))

    def lock_on(self, frame: Pixels) -> bool:
        """Align the plate to this frame afresh, and say whether the two show the same scene.

        Use it on a later frame before matting a clip that opens in black or on a covered lens.
        """
        frame = as_frame(frame, "frame")
        height, width = frame.shape[:2]
        stretch = width / height * self._plate.shape[0] / self._plate.shape[1]
        if max(stretch, 1 / stretch) > _WIDEST_PLATE:
            return False
        tracker = PlateTracker(self._plate, width, height)
        if not tracker.lock_on(shrink(frame, working_ratios(width, height)[0])):
            return False
        self._tracker, self._shape, self._subject = tracker, frame.shape, None
        return True

    def sketch(self, frame: Pixels) -> Sketch:
        """The first half of `matte`, which has state and must see the frames in order."""
        frame = as_frame(frame, "frame")
        if frame.shape != self._shape and not self.lock_on(frame):
            raise PlateError("the plate does not show the scene of this frame.")
        ratio = working_ratios(frame.shape[1], frame.shape[0])[0]
        small, expected = shrink(frame, ratio), self._subject
        sketch, subject = self._estimate(frame, small, ratio, expected)
        if expected is None or np.count_nonzero(subject ^ expected) > _SURPRISE * subject.size:
            # The plate was fitted around the wrong place; now the right one is known.
            sketch, subject = self._estimate(frame, small, ratio, subject)
        self._subject = subject
        return sketch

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
            matte = self._refine_edges(shrink(frame, ratio), sketch.plates[ratio], to_plate, known)
            if ratio > 1:
                alpha, above = matte.alpha, ratio
        return matte

    def _estimate(
        self, frame: Pixels, small: Pixels, ratio: int, expected: Mask | None
    ) -> tuple[Sketch, Mask]:
        assert self._tracker is not None
        plate = self._tracker.fit(small, expected)
        alpha, coarse = np.zeros(small.shape[:2], np.float32), None
        if window := find_window(small, plate, expected):
            planes = cut_planes(small, plate, window)
            found, planes[1:7] = self._model.estimate(planes[:7])
            inside = alpha[window.y :, window.x :][: window.height, : window.width]
            inside[:] = found[: inside.shape[0], : inside.shape[1]]
            clear_unfounded(alpha, small, plate)
            coarse = tiles.Coarse(alpha, ratio, planes[1:], ratio, window.y, window.x)
        subject = cv2.dilate((alpha > 0.3).view(np.uint8), np.ones((7, 7), np.uint8)).view(bool)
        return Sketch(frame, coarse, self._tracker.levels, plate.homography), subject

    def _refine_edges(
        self, frame: Pixels, plate: Pixels, to_plate: Homography, coarse: tiles.Coarse
    ) -> Matte:
        kinds = tiles.classify(coarse, *frame.shape[:2])
        rgba, corners = tiles.paint_settled(frame, kinds), tiles.edge_corners(kinds)
        for first in range(0, len(corners), _TILES_AT_ONCE):
            some = corners[first : first + _TILES_AT_ONCE]
            features = tiles.describe(frame, plate, to_plate, coarse, some)
            tiles.paint_refined(self._model.refine(features), some, rgba)
        return Matte(rgba)
