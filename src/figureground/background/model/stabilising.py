"""Taking a fixed camera's shake out of its frames."""

from functools import cached_property

import cv2
import numpy as np

from figureground._core.types import Homography, Mask, Pixels
from figureground.vision.camera import Alignment, ReferenceView, corner_shift

_CELL = 12
_MOVED_SHARE = 0.3  # of the watched edges
_SEARCH_EVERY = 10  # frames, while the scene is lost; a search costs as much as ten frames
_NEGLIGIBLE = 0.25  # pixels


class Steadier:
    """Aligns frames to a picture of their scene, and spends nothing on it while they hold still.

    Attributes
    ----------
    homography
        From the last frame to the scene, or None if they coincide.
    frames_lost, frames_settled
        For how many frames the scene has not been found, or the camera has not moved.
    """

    def __init__(self, scene: Pixels) -> None:
        self.homography: Homography | None = None
        self.frames_lost = self.frames_settled = 0
        self.watch(scene)

    def watch(self, scene: Pixels) -> None:
        """Take a newer picture of the scene, from the same viewpoint."""
        self._scene = scene
        self.__dict__.pop("_view", None)
        gray = cv2.cvtColor(scene, cv2.COLOR_RGB2GRAY)
        slope = cv2.morphologyEx(gray, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
        down, across = (side // _CELL for side in slope.shape)
        cells = slope[: down * _CELL, : across * _CELL].reshape(down, _CELL, across, _CELL)
        best = cells.swapaxes(1, 2).reshape(down, across, _CELL**2).argmax(2)
        y, x = np.indices(best.shape) * _CELL + np.divmod(best, _CELL)
        strong = slope[y, x] >= max(24, np.median(slope[y, x]) if y.size else 0)
        self._edges = y[strong], x[strong]
        self._tolerances = 4 + 0.15 * slope[self._edges]

    def has_moved(self, frame: Pixels, expected: Pixels) -> bool:
        """Whether many of the scene's edges differ between a steadied frame and `expected`."""
        misses = np.abs(frame[(*self._edges, 1)].astype(np.int16) - expected[(*self._edges, 1)])
        return bool(np.count_nonzero(misses > self._tolerances) > _MOVED_SHARE * len(misses))

    def follow(self, frame: Pixels, hidden: Mask | None = None) -> None:
        """Align to `frame`, ignoring where `hidden` is true."""
        guess = np.eye(3) if self.homography is None else self.homography
        found: Alignment | None = self._view.track(frame, guess, exclude=hidden)
        if found and not found.is_sound and hidden is not None:
            # After a jolt everything looks like foreground.
            found = self._view.track(frame, guess)
        if found and not found.is_sound:
            found = self._view.search(frame) if self.frames_lost % _SEARCH_EVERY == 1 else None
        self.frames_lost = 0 if found else self.frames_lost + 1
        if found and corner_shift(guess, found.homography, frame) > _NEGLIGIBLE:
            aside = corner_shift(np.eye(3), found.homography, frame) > 2 * _NEGLIGIBLE
            self.homography, self.frames_settled = found.homography if aside else None, 0

    def to_scene(self, image: Pixels, filling: Pixels) -> Pixels:
        """The last frame as the scene's viewpoint sees it, with `filling` where it does not."""
        return to_scene(image, self.homography, filling)

    def to_frame(self, image: np.ndarray, outside: float | None = None) -> np.ndarray:
        """A picture of the scene as the last frame sees it; by default its edge fills the rest."""
        if self.homography is None:
            return image
        return cv2.warpPerspective(
            image,
            self.homography,
            image.shape[1::-1],
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE if outside is None else cv2.BORDER_CONSTANT,
            borderValue=outside or 0,
        )

    @cached_property
    def _view(self) -> ReferenceView:
        return ReferenceView(self._scene)


def to_scene(image: Pixels, homography: Homography | None, filling: Pixels) -> Pixels:
    """`image` through a homography, with `filling` where it does not reach."""
    if homography is None:
        return image
    size, transparent = image.shape[1::-1], cv2.BORDER_TRANSPARENT
    return cv2.warpPerspective(image, homography, size, filling.copy(), borderMode=transparent)
