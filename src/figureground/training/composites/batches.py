"""What the batches of every recipe have in common."""

from collections.abc import Sequence

import numpy as np
from torch.utils.data import Dataset

from figureground.training.composites.canvas import Canvas
from figureground.training.composites.library import Library


class SeededBatches[Batch](Dataset[Batch]):
    """Each batch depends on the seed and its step alone, so a run resumes exactly."""

    def __init__(self, library: Library, seed: int, count: int) -> None:
        self.library = library
        self.seed = seed
        self.count = count

    def canvas(self, step: int, sizes: Sequence[int]) -> tuple[Canvas, int]:
        """A step's canvas, and how many of it have the pixels of `count` of the first size.

        Sizes take turns so that a network cannot learn where the border is.
        """
        size = sizes[step % len(sizes)]
        canvas = Canvas(self.library, size, 1, np.random.default_rng([self.seed, step]))
        return canvas, max(2, self.count * sizes[0] ** 2 // size**2)
