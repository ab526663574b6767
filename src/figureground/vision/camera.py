"""Camera motion: the homography between a frame and a reference view of the same scene."""

from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from figureground._core.types import Floats, Homography, Mask, Pixels
from figureground.vision.fitting import fit_homography
from figureground.vision.resample import at_scale, shrink

# Chosen by hand.
_CORNERS = 200
_CORNER_STRENGTH = 2e-5  # the smaller eigenvalue of the structure tensor
_WINDOW = 13  # pixels a side, for Lucas-Kanade
_LEAST_MATCHES = 8
_LEAST_MATCHED_SHARE = 0.12  # of the corners tried
_SMALLEST_SIDE = 56  # pixels, of the pyramid's top level
_LARGEST_ZOOM = 16  # times the area
_PATCH_ERROR = 19  # mean difference of two matching patches, in levels of `_texture`
_LEAST_CORRECTION = (
    0.06  # pixels; a smaller correction is noise, and following it would make edges shimmer
)

_RATIO_TEST = 0.8  # best over second-best distance of descriptors (Lowe, IJCV 2004)


class Alignment(NamedTuple):
    """A map from frame pixels to reference pixels, and the corners that bear it out."""

    homography: Homography
    matches: int
    tried: int

    @property
    def is_reliable(self) -> bool:
        return self.matches >= max(_LEAST_MATCHES, _LEAST_MATCHED_SHARE * self.tried)


class ReferenceView:
    """An RGB view of a scene, a few hundred pixels a side, to which frames are aligned.

    Each frame is compared with the reference itself, so errors do not add up over a clip.
    """

    def __init__(self, image: Pixels) -> None:
        self.image = image
        self._gray = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
        self._texture = _texture(self._gray)
        spacing = max(4, np.sqrt(self._gray.size / _CORNERS) / 1.6)
        # Corners are found before contrast is evened out, so that noise on a wall gives none.
        strength = cv2.cornerMinEigenVal(cv2.GaussianBlur(self._gray, (0, 0), 1), 5)
        is_strong = (strength > _CORNER_STRENGTH).astype(np.uint8)
        corners = cv2.goodFeaturesToTrack(self._texture, _CORNERS, 0.01, spacing, mask=is_strong)
        self._corners = np.empty((0, 2), np.float32) if corners is None else corners.reshape(-1, 2)
        self.corner_count = len(self._corners)
        self._warped: tuple[Homography, Pixels] | None = None

    def track(self, frame: Pixels, guess: Homography, *, exclude: Mask | None = None) -> Alignment:
        """Correct a `guess` that is within about 20 pixels, ignoring where `exclude` is true."""
        found = self._track_corners(frame, guess, exclude)
        if found.is_reliable or min(*frame.shape[:2], *self._gray.shape) < 2 * _SMALLEST_SIDE:
            return found
        # At half the size, blur, noise and a poor guess all matter half as much.
        half_exclude = None if exclude is None else exclude[::2, ::2]
        rough = self._halved.track(shrink(frame, 2), at_scale(guess, 1 / 2), exclude=half_exclude)
        if not rough.is_reliable:
            return found
        rough = rough._replace(homography=at_scale(rough.homography, 2))
        found = self._track_corners(frame, rough.homography, exclude)
        return found if found.is_reliable else rough

    def _track_corners(self, frame: Pixels, guess: Homography, exclude: Mask | None) -> Alignment:
        height, width = frame.shape[:2]
        expected = transform_points(cv2.invert(guess)[1], self._corners)
        margin = _WINDOW // 4
        expected = expected[
            ((expected >= margin) & (expected < [width - margin, height - margin])).all(1)
        ]
        if exclude is not None:
            expected = expected[~exclude[expected[:, 1].astype(int), expected[:, 0].astype(int)]]
        if len(expected) < _LEAST_MATCHES:
            return Alignment(guess, 0, len(expected))
        if self._warped is None or self._warped[0] is not guess:
            self._warped = guess, warp(self._texture, guess, (width, height))
        found, status, error = cv2.calcOpticalFlowPyrLK(
            self._warped[1],
            _texture(cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY)),
            expected,
            expected.copy(),
            winSize=(_WINDOW, _WINDOW),
            maxLevel=2,
            criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.02),
        )
        alike = (status.ravel() == 1) & (error.ravel() < _PATCH_ERROR)
        if alike.sum() < _LEAST_MATCHES:
            return Alignment(guess, 0, len(expected))
        seen = found.reshape(-1, 2)[alike]
        unmoved = int((np.abs(seen - expected[alike]) < 2 * _LEAST_CORRECTION).all(1).sum())
        if unmoved > max(0.9 * len(seen), 0.5 * len(expected)):
            return Alignment(guess, unmoved, len(expected))
        correction, matches = fit_homography(seen, expected[alike], width, height)
        if not _is_plausible(guess @ correction, frame):
            return Alignment(guess, 0, len(expected))
        result = Alignment(guess @ correction, matches, len(expected))
        moved = np.linalg.norm(transform_points(correction, seen) - seen, axis=1).mean()
        return (
            result
            if result.is_reliable and moved > _LEAST_CORRECTION
            else result._replace(homography=guess)
        )

    def search(self, frame: Pixels, *, exclude: Mask | None = None) -> Alignment | None:
        """Align a frame with no guess, by SIFT features; None if it shows another scene."""
        points, descriptors = _features(cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY))
        own_points, own_descriptors = self._features
        if min(len(points), len(own_points)) < _LEAST_MATCHES:
            return None
        pairs = cv2.BFMatcher().knnMatch(descriptors, own_descriptors, k=2)
        distinct = [best for best, second in pairs if best.distance < _RATIO_TEST * second.distance]
        if len(distinct) < _LEAST_MATCHES:
            return None
        seen = points[[match.queryIdx for match in distinct]]
        known = own_points[[match.trainIdx for match in distinct]]
        # A few matches in one corner fix a similarity, where a homography would run wild.
        similarity = cv2.estimateAffinePartial2D(seen, known, ransacReprojThreshold=3)[0]
        guesses = [
            None if similarity is None else np.vstack([similarity, [0, 0, 1]]),
            cv2.findHomography(seen, known, cv2.USAC_MAGSAC, 2)[0],
        ]
        found = [
            self.track(frame, guess, exclude=exclude)
            for guess in guesses
            if guess is not None and _is_plausible(guess, frame)
        ]
        return max(
            (one for one in found if one.is_reliable), key=lambda one: one.matches, default=None
        )

    @cached_property
    def _halved(self) -> ReferenceView:
        return ReferenceView(shrink(self.image, 2))

    @cached_property
    def _features(self) -> tuple[Floats, Floats]:
        return _features(self._gray)


class CameraTracker:
    """Tracks the camera from frame to frame, and searches for the scene while that fails.

    A search costs as much as several frames. So there is one after `search_delay` lost frames and
    then every `search_every`, and none for a reference with fewer than `least_corners`.
    """

    def __init__(
        self, reference: Pixels, *, search_every: int, search_delay: int = 0, least_corners: int = 0
    ) -> None:
        self.reference = reference
        self.frames_lost = 0
        self._search_every = search_every
        self._search_delay = search_delay
        self._least_corners = least_corners
        self._view: ReferenceView | None = None

    @property
    def view(self) -> ReferenceView:
        """The corners of `reference`, found on first use: a still camera never needs them."""
        if self._view is None or self._view.image is not self.reference:
            self._view = ReferenceView(self.reference)
        return self._view

    def locate(
        self, frame: Pixels, guess: Homography, excludes: list[Mask | None]
    ) -> Homography | None:
        """The map from `frame` to the reference, or None. Each of `excludes` is tried in turn."""
        attempts = (self.view.track(frame, guess, exclude=exclude) for exclude in excludes)
        found = next((one for one in attempts if one.is_reliable), None)
        is_due = self.frames_lost % self._search_every == self._search_delay
        if found is None and is_due and self.view.corner_count >= self._least_corners:
            found = self.view.search(frame)
        self.frames_lost = 0 if found else self.frames_lost + 1
        return found.homography if found else None


def warp(reference: Pixels, homography: Homography, size: tuple[int, int]) -> Pixels:
    """The reference as a frame of `size` (width, height) sees it; its edge fills what it lacks."""
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    return cv2.warpPerspective(
        reference, homography, size, flags=flags, borderMode=cv2.BORDER_REPLICATE
    )


def transform_points(homography: Homography, points: Floats) -> Floats:
    """Map (N, 2) points of x and y."""
    mapped = points @ homography[:, :2].T + homography[:, 2]
    return (mapped[:, :2] / mapped[:, 2:]).astype(np.float32)


def corner_shift(before: Homography, after: Homography, image: Pixels) -> float:
    """How far apart two homographies put the image's corners."""
    right, bottom = image.shape[1] - 1, image.shape[0] - 1
    corners = np.array([[0, 0], [right, 0], [right, bottom], [0, bottom]], np.float32)
    return float(np.abs(transform_points(before, corners) - transform_points(after, corners)).max())


def _texture(gray: Pixels) -> Pixels:
    """Local detail at even contrast, which stays the same when the light changes."""
    detail = cv2.subtract(
        cv2.GaussianBlur(gray, (3, 3), 0), cv2.blur(gray, (9, 9)), dtype=cv2.CV_32F
    )
    contrast = cv2.blur(np.abs(detail), (9, 9)) + 2
    return cv2.convertScaleAbs(detail / contrast, alpha=48, beta=128)


def _features(gray: Pixels) -> tuple[Floats, Floats]:
    stretched = cv2.createCLAHE(3, (2, 2)).apply(gray)
    keypoints, descriptors = cv2.SIFT.create(1500, 3, 0.02).detectAndCompute(stretched, None)
    return np.array([point.pt for point in keypoints], np.float32), descriptors


def _is_plausible(homography: Homography, frame: Pixels) -> bool:
    """Whether the frame's outline stays convex and unmirrored, at a sane size."""
    height, width = frame.shape[:2]
    corners = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
    outline = transform_points(homography, corners)
    area = cv2.contourArea(outline, oriented=True) / (width * height)
    return 1 / _LARGEST_ZOOM < area < _LARGEST_ZOOM and cv2.isContourConvex(outline)
