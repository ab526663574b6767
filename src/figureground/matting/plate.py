"""Keeping a plate aligned with the footage and lit like it."""

from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np

from figureground._core.checks import as_frame
from figureground._core.errors import UsageError
from figureground._core.types import Homography, Mask, Pixels
from figureground.matting.lighting import fit_lighting
from figureground.matting.scales import working_ratios
from figureground.matting.tiles import pack
from figureground.vision.bars import find_bars
from figureground.vision.camera import Alignment, ReferenceView, corner_shift, warp
from figureground.vision.resample import at_scale, rescaling, resize, shrink
from figureground.vision.shapes import grow

_SEARCH_EVERY = 5  # frames, while the plate is lost; a search costs as much as several frames
_FEW_CORNERS = 25
_UNSEEN_MARGIN = 5  # pixels; hair and shadow reach beyond what is known to be hidden
_LOST_FRAMES, _LOST_SHARE = 3, 0.3
_EVIDENT = 12  # levels by which some pixel of a real object differs from the plate
_MERGED_FRAMES = 7
_WIDEST = 8  # times the frame's shape; scaling a thinner strip to cover it would fill memory
_PLAINLY_ALIGNED, _MIRROR_MARGIN = 1.5, 0.1  # in the units of `PlateTracker.lock_on`


class FittedPlate(NamedTuple):
    """The plate as one small frame sees it."""

    lit: Pixels
    as_shot: Pixels
    covered: Mask
    homography: Homography  # from the small frame to the small plate
    size: tuple[int, int]  # the small plate's width and height

    @classmethod
    def absent(cls, small: Pixels) -> "FittedPlate":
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
        self._view = ReferenceView(self._small)
        # A photo usually shows more than the video, around the same centre; or it was stretched.
        centred = np.eye(3)
        centred[:2, 2] = (size[0] - width) / 2, (size[1] - height) / 2
        stretched = rescaling(size[0] / width, size[1] / height)
        self._framings = [at_scale(one, 1 / ratios[0]) for one in (centred, stretched)]
        self._homography = self._framings[0]
        self._frames_lost = 0
        self._warped: FittedPlate | None = None

    def lock_on(self, small: Pixels) -> float:
        """Align to a frame from scratch, and say how well it shows the plate's scene.

        That is 0 if it does not, up to 1 if only the colours agree, and up to 2 if corners do.
        """
        self._frames_lost = 0
        found = [self._view.track(small, framing) for framing in self._framings]
        best = max(found, key=lambda one: one.matches)
        if not best.is_sound or best.matches < 0.4 * best.tried:
            searched = self._view.search(small)
            best = searched if searched and searched.matches > best.matches else best
        if best.is_sound:
            self._homography = self._view.track(small, best.homography).homography
            return 1 + best.matches / max(best.tried, best.matches)
        # A bare wall has nothing to align, so its colours alone must bear it out.
        plate = self._warp(small)
        explained = fit_lighting(plate.as_shot, small, plate.covered, None)[1]
        return explained if explained > (0.25 if best.tried < _FEW_CORNERS else 0.6) else 0

    def fit(self, small: Pixels, subject: Mask | None) -> FittedPlate:
        """The plate for the next frame, in which `subject` is expected to hide the scene."""
        self._follow(small, subject)
        plate = self._warp(small)
        lit, explained = fit_lighting(plate.as_shot, small, plate.covered, subject)
        hidden = 0 if subject is None else min(subject.mean(), 0.5)
        if self._frames_lost > _LOST_FRAMES and explained < _LOST_SHARE * (1 - hidden):
            # The camera looks elsewhere, and all that it sees would be the subject.
            return FittedPlate.absent(small)
        return plate._replace(lit=lit)

    def _follow(self, small: Pixels, subject: Mask | None) -> None:
        # After a jolt everything looks like the subject, and excluding it would leave nothing.
        exclude = None if self._frames_lost else subject
        found: Alignment | None = self._view.track(small, self._homography, exclude=exclude)
        if found and not found.is_sound:
            worth_it = self._view.corner_count >= _FEW_CORNERS
            due = worth_it and self._frames_lost % _SEARCH_EVERY == 0
            found = self._view.search(small) if due else None
        if found and corner_shift(self._homography, found.homography, small) > 2:
            found = self._view.track(small, found.homography)
        self._homography = found.homography if found else self._homography
        self._frames_lost = 0 if found else self._frames_lost + 1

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

    The frames are RGB uint8 (H, W, 3), and are taken evenly from all that `frames` yields.
    """
    kept: list[Pixels] = []
    stride = 1
    for index, frame in enumerate(frames):
        if index % stride == 0:
            kept.append(as_frame(frame, "each frame of the plate").copy())
        if len(kept) > _MERGED_FRAMES:
            kept, stride = kept[::2], 2 * stride
    if not kept:
        raise UsageError("the plate has no frames.")
    middle = kept.pop(len(kept) // 2)
    size = middle.shape[1], middle.shape[0]
    ratio, aligned = working_ratios(*size)[0], [middle]
    small = shrink(middle, ratio)
    for frame in kept:
        tracker = PlateTracker(frame, *size)
        if tracker.lock_on(small):
            homography = at_scale(tracker.fit(small, None).homography, ratio)
            whole = cv2.cvtColor(tracker.levels[1][..., None].view(np.uint8), cv2.COLOR_RGBA2RGB)
            shown = np.ones(whole.shape[:2], np.uint8)
            covered = _coverage(shown, homography, size)[..., None]
            aligned.append(np.where(covered, warp(whole, homography, size), middle))
    # An odd count has a true median; the middle frame breaks ties.
    aligned += [middle] * (1 - len(aligned) % 2)
    for done in range(len(aligned) // 2 + 1):
        for other in range(done + 1, len(aligned)):
            pair = aligned[done], aligned[other]
            aligned[done], aligned[other] = np.minimum(*pair), np.maximum(*pair)
    return aligned[len(aligned) // 2]


def _coverage(shown: Pixels, homography: Homography, size: tuple[int, int]) -> Mask:
    flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
    return cv2.warpPerspective(shown, homography, size, flags=flags).view(bool)
