"""What the networks carry from one frame to the next. Zeros are no memory."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from figureground._core.types import Floats, Pixels
from figureground.matting.tiles import EDGE, MEMORY
from figureground.vision.windows import Window


class CoarseMemory(NamedTuple):
    """A coarse network's states, each (1, C, h, w), over the window that it last saw."""

    states: list[Floats]
    window: Window
    is_bare: bool

    def within(self, window: Window) -> list[Floats]:
        """The states over another window on the same grid."""
        if window == self.window:
            return self.states
        return [_reframed(state, self.window, window) for state in self.states]


class TileMemory(NamedTuple):
    """The refiner's memory of each edge tile of a frame. `slots` is 0 for the other tiles."""

    slots: NDArray[np.intp]
    planes: Floats

    @classmethod
    def blank(cls, kinds: Pixels) -> TileMemory:
        """With room for the EDGE tiles among `kinds`, in the order of `edge_corners`."""
        is_edge = kinds == EDGE
        slots = is_edge * is_edge.cumsum().reshape(kinds.shape)
        return cls(slots, np.zeros((1 + slots.max(), *MEMORY), np.float32))


def _reframed(state: Floats, old: Window, new: Window) -> Floats:
    cell = old.width // state.shape[3]
    before, after = (Window(*(side // cell for side in one)) for one in (old, new))
    size = (
        max(before.y + before.height, after.y + after.height),
        max(before.x + before.width, after.x + after.width),
    )
    both = np.zeros((*state.shape[:2], *size), np.float32)
    before.of(both)[:] = state
    return np.ascontiguousarray(after.of(both))
