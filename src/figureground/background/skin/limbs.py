"""Following a signer's head and hands through masks of skin."""

from itertools import product
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from figureground._core.checks import as_mask
from figureground._core.jit import kernel
from figureground._core.types import Floats, Mask
from figureground.vision.shapes import drop_specks

Point = tuple[float, float]

_GRID_PIXELS = 30_000
# In radii of the head, from its centre: where an arm hangs, and how long a hand is.
_ARM_ASIDE, _SHOULDER, _ELBOW = 2.6, 2.5, 6.5
_HAND = 1.5
_UNSEEN_COST = 7.0


class Limbs(NamedTuple):
    """Where a signer's head and hands are in one frame.

    Attributes
    ----------
    head, left_hand, right_hand
        (x, y) in pixels, or None if hidden. Left and right are the signer's own, facing the camera
        in footage that is not mirrored.
    """

    head: Point | None
    left_hand: Point | None
    right_hand: Point | None


class LimbTracker:
    """Finds the head and hands in the masks of one `SignerSubtractor`.

    An arm is rooted where skin is most constant and nearest the body; its hand is the far end.

    Parameters
    ----------
    occupancy
        That subtractor's `occupancy`.

    Examples
    --------
    >>> face = np.pad(np.ones((21, 21), bool), 30)
    >>> limbs = LimbTracker(face.astype(np.float32)).update(face)
    >>> round(limbs.head[0]), limbs.left_hand
    (40, None)
    """

    def __init__(self, occupancy: Floats) -> None:
        scale = min(1, np.sqrt(_GRID_PIXELS / occupancy.size))
        self._size = [max(1, round(scale * side)) for side in occupancy.shape[::-1]]
        self._occupancy = cv2.resize(occupancy, self._size, interpolation=cv2.INTER_AREA)
        self._y, self._x = np.indices(self._occupancy.shape, np.float32)
        self._home = self._head = _find_head(self._occupancy > 0.5 * self._occupancy.max())
        self._hands: list[Point | None] = [None, None]

    def update(self, mask: Mask) -> Limbs:
        """The parts in the next frame's bool (H, W) mask."""
        mask = as_mask(mask, np.shape(mask)[:2], "mask")
        skin = cv2.resize(255 * mask.view(np.uint8), self._size, interpolation=cv2.INTER_AREA) > 127
        head = self._follow_head(skin)
        x, y, radius = self._head
        across, down = (self._x - x) / radius, (self._y - y) / radius
        face = (across / 1.25) ** 2 + (down / 1.7) ** 2 < 1
        neck = (np.abs(across) < 1.4) & (down > 0) & (down < 3.2) & (self._occupancy > 0.4)
        self._hands = self._find_hands(
            drop_specks(skin & ~(face | neck), 0.4 * radius**2), across, down
        )
        stretch = np.divide(mask.shape[::-1], self._size)
        return Limbs(
            *(
                None if point is None else tuple((np.add(point, 0.5) * stretch - 0.5).tolist())
                for point in (head, *self._hands)
            )
        )

    def _follow_head(self, skin: Mask) -> Point | None:
        # Starting nearer home keeps a passing hand from carrying the head off.
        x, y, radius = 0.7 * np.array(self._head) + 0.3 * np.array(self._home)
        for _ in range(5):
            near = skin & ((self._x - x) ** 2 + ((self._y - y) / 1.2) ** 2 < (1.3 * radius) ** 2)
            if np.count_nonzero(near) < 0.3 * radius**2:
                return None
            # The neck would otherwise draw the head down.
            x, y = self._x[near].mean(), self._y[near].mean() - 0.05 * radius
        self._head = float(x), float(y), float(radius)
        return self._head[:2]

    def _find_hands(self, arms: Mask, across: Floats, down: Floats) -> list[Point | None]:
        radius, width = self._head[2], arms.shape[1]
        parts = cv2.connectedComponents(arms.view(np.uint8))[1].ravel()
        blobs = [np.flatnonzero(parts == part) for part in range(1, min(parts.max(), 12) + 1)]
        choices = []
        for side, before in zip((1, -1), self._hands, strict=True):
            gap = np.hypot(across - side * _ARM_ASIDE, down - np.clip(down, _SHOULDER, _ELBOW))
            rootedness = (gap - 4 * self._occupancy + 0.15 * np.abs(down - _SHOULDER)).ravel()
            options: list[tuple[float, int]] = [(_UNSEEN_COST, -1)]
            for blob in blobs:
                root = int(blob[rootedness[blob].argmin()])
                x, y = before or (np.inf, np.inf)
                jump = np.hypot(blob % width - x, blob // width - y).min() / radius
                size = min(len(blob) / radius**2, 3)
                options.append((0.8 * gap.flat[root] + min(jump, 3) - 0.7 * size, root))
            choices.append(options)

        def cost(pair: tuple[tuple[float, int], ...]) -> float:
            (first, left), (second, right) = pair
            # Two arms that touch are one patch, with a root on each side.
            shared = min(left, right) >= 0 and parts[left] == parts[right]
            too_near = shared and across.flat[left] - across.flat[right] < 3
            return np.inf if too_near else first + second + 2 * shared

        roots = [root for _, root in min(product(*choices), key=cost)]
        steps, owners = _spread_from(arms, np.array(roots))
        hands: list[Point | None] = []
        for side, root in enumerate(roots):
            arm = owners == side
            hand = arm & (steps > steps[arm].max(initial=0) - _HAND * radius)
            hands.append(None if root < 0 else (self._x[hand].mean(), self._y[hand].mean()))
        return hands


def _find_head(usual: Mask) -> tuple[float, float, float]:
    """The x, y and radius of the highest of the thickest patches."""
    filled = cv2.morphologyEx(usual.view(np.uint8), cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
    depth = cv2.distanceTransform(np.pad(filled, 1), cv2.DIST_L2, 5)[1:-1, 1:-1]
    merit = depth * np.linspace(1, 0.3, len(depth))[:, None]
    y, x = np.unravel_index(merit.argmax(), merit.shape)
    return float(x), float(y), max(float(depth[y, x]), 2)


@kernel
def _spread_from(
    mask: Mask, roots: NDArray[np.int64]
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Steps inside `mask` to the nearest root, and that root's number or -1, breadth first."""
    height, width = mask.shape
    steps, owners = np.zeros(mask.shape, np.int32), np.full(mask.shape, -1, np.int32)
    queue, done, due = np.empty(mask.size + len(roots), np.int64), 0, 0
    for number, root in enumerate(roots):
        if root >= 0:
            owners[root // width, root % width], queue[due], due = number, root, due + 1
    while done < due:
        y, x = divmod(queue[done], width)
        done += 1
        for row in range(max(y - 1, 0), min(y + 2, height)):
            for column in range(max(x - 1, 0), min(x + 2, width)):
                if mask[row, column] and owners[row, column] < 0:
                    owners[row, column], steps[row, column] = owners[y, x], steps[y, x] + 1
                    queue[due], due = row * width + column, due + 1
    return steps, owners
