"""Parts of the scene that the user keeps or drops, which stay in place as the camera moves."""

import cv2
import numpy as np

from figureground._core.types import Homography, Mask, Pixels
from figureground.files.regions import Region, read_region
from figureground.matting.scales import working_ratios
from figureground.vision.boxes import as_index
from figureground.vision.camera import CameraTracker, corner_shift
from figureground.vision.resample import at_scale, shrink
from figureground.vision.shapes import grow
from figureground.vision.shots import same_scene

# Chosen by hand.
_NEGLIGIBLE = 0.3  # working pixels by which the camera seems to move through noise
_FAR = 0.1  # of the frame's longer side; from there on, a newer frame is the reference
_SEARCH_EVERY = 8  # frames
_SOFTNESS = 0.7  # pixels, so that a painted edge is not jagged


class GarbageMattes:
    """Regions as they lie in the `first` frame. Where both overlap, `drop` holds."""

    def __init__(self, keep: list[Region], drop: list[Region], first: Pixels) -> None:
        self._keep, self._drop = (_levels(regions, first) for regions in (keep, drop))
        self._ratio = working_ratios(first.shape[1], len(first))[0]
        self._camera = CameraTracker(shrink(first, self._ratio), search_every=_SEARCH_EVERY)
        self._to_reference: Homography = np.eye(3)
        self._reference_to_first: Homography = np.eye(3)

    def apply(self, frame: Pixels, rgba: Pixels) -> Pixels:
        """The matte of the next frame, with the regions kept and dropped."""
        subject = grow(rgba[:: self._ratio, :: self._ratio, 3] > 0, 2)
        if not self._follow(shrink(frame, self._ratio), subject):
            return rgba  # another shot
        result = rgba.copy()
        if (keep := self._placed(self._keep)) is not None:
            box = as_index(cv2.boundingRect(keep))
            is_more = keep[box] > result[box][..., 3]
            result[box][is_more] = np.dstack([frame[box], keep[box]])[is_more]
        if (drop := self._placed(self._drop)) is not None:
            inside = result[box := as_index(cv2.boundingRect(drop))]
            inside[..., 3] = np.minimum(inside[..., 3], 255 - drop[box])
            inside[drop[box] == 255] = 0
        return result

    def _follow(self, small: Pixels, subject: Mask) -> bool:
        camera = self._camera
        found = camera.locate(small, self._to_reference, [subject])
        if found is None:
            return same_scene(camera.reference, small)  # a plain wall has nothing to follow
        if corner_shift(self._to_reference, found, small) > _NEGLIGIBLE:
            self._to_reference = found
        if corner_shift(np.eye(3), found, small) > _FAR * max(small.shape):
            camera.reference = small
            self._reference_to_first = self._reference_to_first @ found
            self._to_reference = np.eye(3)
        return True

    def _placed(self, levels: Pixels | None) -> Pixels | None:
        to_first = self._reference_to_first @ self._to_reference
        if levels is None or np.array_equal(to_first, np.eye(3)):
            return levels
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        size = levels.shape[::-1]
        return cv2.warpPerspective(levels, at_scale(to_first, self._ratio), size, flags=flags)


def _levels(regions: list[Region], first: Pixels) -> Pixels | None:
    if not regions:
        return None
    mask = np.any([read_region(region, len(first), first.shape[1], first) for region in regions], 0)
    return cv2.GaussianBlur(255 * mask.view(np.uint8), (3, 3), _SOFTNESS)
