"""The part of a frame that a network is run on."""

from typing import NamedTuple

import numpy as np


class Window(NamedTuple):
    """A box whose sides a network can halve, and which may overhang the right and bottom edges."""

    x: int
    y: int
    width: int
    height: int

    @classmethod
    def around(cls, left: int, top: int, right: int, bottom: int, stride: int) -> Window:
        """The box on a grid of `stride` pixels, so that results do not shift with the window."""
        x, y = left // stride * stride, top // stride * stride
        return cls(x, y, -((x - right) // stride) * stride, -((y - bottom) // stride) * stride)

    def of(self, planes: np.ndarray) -> np.ndarray:
        """A view of what the window holds of an array whose last axes are height and width."""
        return planes[..., self.y : self.y + self.height, self.x : self.x + self.width]
