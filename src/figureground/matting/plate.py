"""Keeping a plate aligned with the footage and lit like it."""

from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np

from figureground._core.checks import as_frame, check_type
from figureground._core.errors import UsageError
from figureground._core.types import Homography, Mask, Pixels
from figureground.matting.lighting import Lighting, fit_lighting
from figureground.matting.scales import working_ratios
from figureground.matting.tiles import pack
from figureground.vision.bars import find_bars
from figureground.vision.camera import CameraTracker, corner_shift, warp
from figureground.vision.median import weighted_median
from figureground.vision.resample import at_scale, rescaling, resize, shrink
from figureground.vision.shapes import grow

# Chosen by hand.
_SEARCH_EVERY = 5  # frames, while the plate is lost
_FEW_CORNERS = 25  # a plate with fewer is a bare wall
_WELL_MATCHED = 0.4  # the share of the corners that, once matched, makes a search needless
_COLOUR_MATCH = 0.6  # the share of a frame that the plate must explain, if no corners match
_BARE_COLOUR_MATCH = 0.25  # the same for a bare wall
_LARGE_SHIFT = 2  # pixels; after a larger correction the corners are tracked again
_UNSEEN_MARGIN = 5  # pixels; hair and shadow reach beyond what is known to be hidden
_LOST_FRAMES = 3  # after which a lost plate is dropped, unless it explains `_LOST_SHARE`
_LOST_SHARE = 0.3  # of the background
_EVIDENT = 12  # levels by which some pixel of a real object differs from the plate
_MERGED_FRAMES = 7
_WIDEST = 8  # times the frame's shape; scaling a thinner strip to cover it would fill memory
_PLAINLY_ALIGNED = 1.5  # a score of `PlateTracker.lock_on` that rules out a mirrored plate
_MIRROR_MARGIN = 0.1  # by which a mirrored plate must score higher


class FittedPlate(NamedTuple):
    """The plate as one small frame sees it."""

    lit: Pixels
    as_shot: Pixels
    covered: Mask
    homography: Homography  # from the small frame to the small plate
    size: tuple[int, int]  # the small plate's width and height

    @classmethod
    def absent(cls, small: Pixels) -> FittedPlate:
        """A plate that shows nothing."""
        return cls(small, small, np.zeros(small.shape[:2], bool), np.eye(3), small.shape[1::-1])

    def differs(self, small: Pixels) -> Mask:
        """Where the frame is plainly not the plate."""
        return cv2.inRange(cv2.absdiff(small, self.lit), (0, 0, 0), (_EVIDENT,) * 3) == 0


class PlateTracker:
    """Follows one plate through frames of one size, at the coarse network's resolution.

    `levels` maps the ratio of each refinement to the packed plate. `unseen` marks what the plate
    does not show.
    """

    def __init__(self, plate: Pixels, width: int, height: int, unseen: Mask | None = None) -> None:
        ratios = working_ratios(width, height)
        scale = max(width / plate.shape[1], height / plate.shape[0])
        size = round(plate.shape[1] * scale), round(plate.shape[0] * scale)
        scaled = resize(plate, size)
        self.levels = {ratio: pack(shrink(scaled, ratio)) for ratio in ratios[1:]}
        self._small = shrink(scaled, ratios[0])
        self._shown = np.ones(self._small.shape[:2], np.uint8)
        if unseen is not None:
            hidden = cv2.resize(
                255 * unseen.view(np.uint8), self._shown.shape[::-1], interpolation=cv2.INTER_AREA
            )
            self._shown = (~grow(hidden > 0, _UNSEEN_MARGIN)).view(np.uint8)
        if (bars := find_bars(self._small)) is not None:
            self._shown &= ~bars
        self._camera = CameraTracker(
            self._small, search_every=_SEARCH_EVERY, least_corners=_FEW_CORNERS
        )
        # A photo usually shows more than the video, around the same centre; or it was stretched.
        centred = np.eye(3)
        centred[:2, 2] = (size[0] - width) / 2, (size[1] - height) / 2
        stretched = rescaling(size[0] / width, size[1] / height)
        self._framings = [at_scale(one, 1 / ratios[0]) for one in (centred, stretched)]
        self._homography = self._framings[0]
        self._warped: FittedPlate | None = None
        self._lighting: Lighting | None = None

    def lock_on(self, small: Pixels) -> float:
        """Align to a frame from scratch, and say how well it shows the plate's scene.

        That is 0 if it does not, up to 1 if only the colours agree, and up to 2 if corners do.
        """
        self._camera.frames_lost = 0
        self._lighting = None
        view = self._camera.view
        found = [view.track(small, framing) for framing in self._framings]
        best = max(found, key=lambda one: one.matches)
        if not best.is_reliable or best.matches < _WELL_MATCHED * best.tried:
            searched = view.search(small)
            best = searched if searched and searched.matches > best.matches else best
        if best.is_reliable:
            self._homography = view.track(small, best.homography).homography
            return 1 + best.matches / max(best.tried, best.matches)
        # A bare wall has nothing to align, so its colours alone must bear it out.
        plate = self._warp(small)
        explained = fit_lighting(plate.as_shot, small, plate.covered, None)[1].explained
        needed = _BARE_COLOUR_MATCH if best.tried < _FEW_CORNERS else _COLOUR_MATCH
        return explained if explained > needed else 0

    def fit(self, small: Pixels, subject: Mask | None) -> FittedPlate:
        """The plate for the next frame, in which `subject` is expected to hide the scene."""
        self.follow(small, subject)
        plate = self._warp(small)
        lit, self._lighting = fit_lighting(
            plate.as_shot, small, plate.covered, subject, self._lighting
        )
        explained = self._lighting.explained
        hidden = 0 if subject is None else min(subject.mean(), 0.5)
        if self._camera.frames_lost > _LOST_FRAMES and explained < _LOST_SHARE * (1 - hidden):
            # The camera looks elsewhere, and all that it sees would be the subject.
            return FittedPlate.absent(small)
        return plate._replace(lit=lit)

    def follow(self, small: Pixels, subject: Mask | None) -> Homography:
        """Align to the next frame, and return the map from it to the small plate."""
        # After a jolt everything looks like the subject, and excluding it would leave nothing.
        exclude = None if self._camera.frames_lost else subject
        found = self._camera.locate(small, self._homography, [exclude])
        if found is not None:
            if corner_shift(self._homography, found, small) > _LARGE_SHIFT:
                found = self._camera.view.track(small, found).homography
            self._homography = found
        return self._homography

    def _warp(self, small: Pixels) -> FittedPlate:
        if self._warped is None or self._warped.homography is not self._homography:
            size = small.shape[1], small.shape[0]
            seen = warp(self._small, self._homography, size)
            covered = _coverage(self._shown, self._homography, size)
            self._warped = FittedPlate(
                seen, seen, covered, self._homography, self._small.shape[1::-1]
            )
        return self._warped


def track_plate(
    plate: Pixels, unseen: Mask | None, frame: Pixels, *, may_mirror: bool
) -> PlateTracker | None:
    """A tracker that is locked on to `frame`, or None if that shows another scene.

    A phone's front camera may mirror its photos and not its videos, so the plate may be flipped.
    """
    height, width = frame.shape[:2]
    stretch = width / height * plate.shape[0] / plate.shape[1]
    if max(stretch, 1 / stretch) > _WIDEST:
        return None
    small = shrink(frame, working_ratios(width, height)[0])
    tracker = PlateTracker(plate, width, height, unseen)
    fit = tracker.lock_on(small)
    if may_mirror and fit < _PLAINLY_ALIGNED:
        mirrored = PlateTracker(cv2.flip(plate, 1), width, height)
        if mirrored.lock_on(small) > fit + _MIRROR_MARGIN:
            return mirrored
    return tracker if fit else None


def merge_plate(frames: Iterable[Pixels]) -> Pixels:
    """One plate from a clip of the empty scene: the median of a few frames, aligned.

    Parameters
    ----------
    frames
        RGB uint8 (H, W, 3) frames, or a clip. Up to seven are taken, evenly spaced.

    Returns
    -------
    RGB uint8 (H, W, 3), from the viewpoint of the middle one.

    Examples
    --------
    >>> merge_plate(Excerpt(open_clip("walk.mp4"), end=0.1)).shape
    (540, 960, 3)
    """
    check_type(frames, Iterable, "frames")
    kept: list[Pixels] = []
    stride = 1
    for index, frame in enumerate(frames):
        if index % stride == 0:
            kept.append(as_frame(frame, f"frames[{index}]").copy())
        if len(kept) > _MERGED_FRAMES:
            kept = kept[::2]
            stride = 2 * stride
    if not kept:
        raise UsageError("`frames` holds no frames; give one or more.")
    middle = kept.pop(len(kept) // 2)
    size = middle.shape[1], middle.shape[0]
    ratio = working_ratios(*size)[0]
    aligned = [middle]
    small = shrink(middle, ratio)
    for frame in kept:
        tracker = PlateTracker(frame, *size)
        if tracker.lock_on(small):
            homography = at_scale(tracker.follow(small, None), ratio)
            whole = cv2.cvtColor(tracker.levels[1][..., None].view(np.uint8), cv2.COLOR_RGBA2RGB)
            shown = np.ones(whole.shape[:2], np.uint8)
            covered = _coverage(shown, homography, size)[..., None]
            aligned.append(np.where(covered, warp(whole, homography, size), middle))
    weights = np.ones(len(aligned))
    weights[0] += 1 - len(aligned) % 2  # in an even count, the middle frame breaks ties
    return weighted_median(np.stack(aligned), weights)


def _coverage(shown: Pixels, homography: Homography, size: tuple[int, int]) -> Mask:
    flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
    return cv2.warpPerspective(shown, homography, size, flags=flags).view(bool)
