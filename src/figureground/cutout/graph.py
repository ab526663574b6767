"""GrabCut's graph over the pixels whose label is unknown."""

import cv2
import numpy as np
from numpy.typing import NDArray

from figureground._core.jit import inlined, kernel
from figureground._core.types import Floats, Mask, Pixels
from figureground.cutout.maxflow import CAPACITY, STEPS, FlowGraph, Integers

_CAPACITY_SCALE = 64  # integer capacities to a unit of energy
HARD_CONSTRAINT = 2000.0  # an energy that a pixel's eight links can never outweigh
_SAMPLED_ROWS = 128  # about so many rows estimate beta


def contrast_scale(image: Pixels) -> float:
    """The paper's beta: one over twice the mean squared difference between neighbours."""
    step = max(1, len(image) // _SAMPLED_ROWS)
    rows, below = image[:-1:step], image[1::step]
    pairs = [
        (image[::step, :-1], image[::step, 1:]),
        (rows, below),
        (rows[:, :-1], below[:, 1:]),
        (rows[:, 1:], below[:, :-1]),
    ]
    total = sum(cv2.norm(one, other, cv2.NORM_L2SQR) for one, other in pairs if one.size)
    return float(sum(one.size for one, _ in pairs) / 3 / (2 * total + 1e-3))


class PixelGraph:
    """Cuts the `unknown` pixels of an image; the others keep the side that `mask` gives them.

    Attributes
    ----------
    indices, colours
        The flat index and the colour of each unknown pixel.
    """

    def __init__(self, image: Pixels, unknown: Mask, mask: Mask, gamma: float, beta: float) -> None:
        self.indices = np.flatnonzero(unknown)
        self.colours = image.reshape(-1, 3).take(self.indices, 0)
        # Costs along a side and along a diagonal, by the squared difference of colour over 4.
        falloff = np.exp(-beta * 4 * np.arange(3 * 255**2 // 4 + 1, dtype=np.float32))
        weights = _CAPACITY_SCALE * gamma * np.array([[1], [0.5**0.5]], np.float32)
        self._costs = (weights * falloff + 0.5).astype(np.int32)
        self._image = image
        links, self._fixed_terminals = _link(image, unknown, mask, self.indices, self._costs)
        self._flow = FlowGraph(links)

    def cut(self, log_odds: Floats) -> Mask:
        """Which unknown pixels are the object's, given how much less each costs as such."""
        terminals = np.rint(
            np.clip(log_odds, -HARD_CONSTRAINT, HARD_CONSTRAINT) * _CAPACITY_SCALE
        ).astype(np.int32)
        return self._flow.cut(terminals + self._fixed_terminals)

    def outline_cost(self, mask: Mask) -> float:
        """The energy of the links that a whole mask of the image cuts."""
        return _outline_cost(self._image, mask, self._costs) / _CAPACITY_SCALE


@inlined
def _cost(image: Pixels, y: int, x: int, slot: int, costs: Integers) -> int:
    down, across = STEPS[slot]
    distance = 0
    for c in range(3):
        distance += (np.int32(image[y, x, c]) - image[y + down, x + across, c]) ** 2
    return costs[slot >> 2, distance >> 2]


@kernel
def _link(
    image: Pixels, unknown: Mask, mask: Mask, indices: NDArray[np.int64], costs: Integers
) -> tuple[Integers, Integers]:
    """The rows that `FlowGraph` takes, and the terminal capacities from fixed neighbours."""
    height, width = unknown.shape
    links = np.zeros((len(indices), 2 * CAPACITY), np.int32)
    terminals = np.zeros(len(indices), np.int32)
    numbers = np.empty((2, width), np.int32)  # of the nodes in this row and the one above
    for node, index in enumerate(indices):
        y, x = divmod(index, width)
        numbers[y & 1, x] = node
        for slot in range(8):
            down, across = STEPS[slot]
            links[node, slot] = node
            if not (0 <= y + down < height and 0 <= x + across < width):
                continue
            if not unknown[y + down, x + across]:
                cost = _cost(image, y, x, slot, costs)
                terminals[node] += cost if mask[y + down, x + across] else -cost
            elif slot & 1:
                other = numbers[(y + down) & 1, x + across]
                links[node, slot], links[other, slot ^ 1] = other, node
                links[node, CAPACITY + slot] = _cost(image, y, x, slot, costs)
                links[other, CAPACITY + (slot ^ 1)] = links[node, CAPACITY + slot]
    return links, terminals


@kernel
def _outline_cost(image: Pixels, mask: Mask, costs: Integers) -> int:
    height, width = mask.shape
    total = 0
    for slot in range(0, 8, 2):
        down, across = STEPS[slot]
        for y in range(height - down):
            for x in range(max(0, -across), width - max(0, across)):
                if mask[y, x] != mask[y + down, x + across]:
                    total += _cost(image, y, x, slot, costs)
    return total
