"""Taking a fixed camera's shake out of its frames."""

import cv2
import numpy as np

from figureground._core.types import Homography, Mask, Pixels
from figureground.vision.camera import CameraTracker, corner_shift

# Chosen by hand.
_CELL = 12  # pixels a side; the strongest edge in each is watched
_WEAKEST_EDGE = 24  # levels
_NOISE = 4  # levels by which a still edge may change
_EDGE_TOLERANCE = 0.15  # and the share of its contrast that is added to that
_MOVED_SHARE = 0.3  # of the watched edges
_SEARCH_EVERY = 10  # frames, while the scene is lost; a search costs as much as ten frames
_NEGLIGIBLE = 0.25  # pixels


class Stabiliser(CameraTracker):
    """Aligns frames to a picture of their scene, and spends nothing on it while they hold still.

    Attributes
    ----------
    homography
        From the last frame to the scene, or None if they coincide.
    frames_lost, frames_settled
        For how many frames the scene has not been found, or the camera has not moved.
    """

    def __init__(self, scene: Pixels) -> None:
        super().__init__(scene, search_every=_SEARCH_EVERY, search_delay=1)
        self.homography: Homography | None = None
        self.frames_settled = 0
        self.watch(scene)

    def watch(self, scene: Pixels) -> None:
        """Take a newer picture of the scene, from the same viewpoint."""
        self.reference = scene
        gray = cv2.cvtColor(scene, cv2.COLOR_RGB2GRAY)
        slope = cv2.morphologyEx(gray, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
        down, across = (side // _CELL for side in slope.shape)
        cells = slope[: down * _CELL, : across * _CELL].reshape(down, _CELL, across, _CELL)
        best = cells.swapaxes(1, 2).reshape(down, across, _CELL**2).argmax(2)
        y, x = np.indices(best.shape) * _CELL + np.divmod(best, _CELL)
        strong = slope[y, x] >= max(_WEAKEST_EDGE, np.median(slope[y, x]) if y.size else 0)
        self._edges = y[strong], x[strong]
        self._tolerances = _NOISE + _EDGE_TOLERANCE * slope[self._edges]

    def has_moved(self, frame: Pixels, expected: Pixels) -> bool:
        """Whether many of the scene's edges differ between a stabilised frame and `expected`."""
        errors = np.abs(frame[(*self._edges, 1)].astype(np.int16) - expected[(*self._edges, 1)])
        return bool(np.count_nonzero(errors > self._tolerances) > _MOVED_SHARE * len(errors))

    def follow(self, frame: Pixels, hidden: Mask | None = None) -> None:
        """Align to `frame`, ignoring where `hidden` is true."""
        guess = np.eye(3) if self.homography is None else self.homography
        # After a jolt everything looks like foreground, so the second try excludes nothing.
        found = self.locate(frame, guess, [None] if hidden is None else [hidden, None])
        if found is not None and corner_shift(guess, found, frame) > _NEGLIGIBLE:
            is_displaced = corner_shift(np.eye(3), found, frame) > 2 * _NEGLIGIBLE
            self.homography = found if is_displaced else None
            self.frames_settled = 0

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


def to_scene(image: Pixels, homography: Homography | None, filling: Pixels) -> Pixels:
    """`image` through a homography, with `filling` where it does not reach."""
    if homography is None:
        return image
    return cv2.warpPerspective(
        image, homography, image.shape[1::-1], filling.copy(), borderMode=cv2.BORDER_TRANSPARENT
    )
