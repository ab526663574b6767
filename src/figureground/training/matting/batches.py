"""Batches of composites for the matting networks."""

from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor

from figureground._core.types import Floats
from figureground.training.composites.batches import SeededBatches
from figureground.training.composites.canvas import Canvas, rgb
from figureground.training.composites.library import Library
from figureground.training.matting.cues import make_cues
from figureground.training.matting.examples import Composite, make_composite

_COARSE_SIZES = (128, 112, 128, 192)  # pixels a side, step by step in turn
_FINE_SIZE = 192
_FINE_RATIOS = (4, 3, 2, 4, 3, 4, 3, 2, 4, 1)  # by which the refiner enlarges, in turn


class Batch(NamedTuple):
    """Small composites for the coarse network and full-resolution ones for the refiner.

    Cues are (N, H, W, CUES). `truth` holds alpha, the band along the outline where colours
    count, the foreground and the background; `fine_truth` holds premultiplied RGBA.
    """

    cues: Tensor
    truth: Tensor
    fine_cues: Tensor
    fine_frames: Tensor
    fine_plates: Tensor
    fine_truth: Tensor
    is_bare: bool


class Batches(SeededBatches[Batch]):
    """The batch of each step; it has the pixels of `count` composites of 128x128.

    One in `bare_every` has no plates.
    """

    def __init__(self, library: Library, seed: int, count: int, bare_every: int = 3) -> None:
        super().__init__(library, seed, count)
        self._bare_every = bare_every

    def __getitem__(self, step: int) -> Batch:
        small_canvas, count = self.canvas(step, _COARSE_SIZES)
        ratio = _FINE_RATIOS[step % len(_FINE_RATIOS)]
        fine_canvas = Canvas(self.library, _FINE_SIZE, ratio, small_canvas.rng)
        is_bare = (step + 1) % self._bare_every == 0
        small = [make_composite(small_canvas, is_bare=is_bare) for _ in range(count)]
        fine = [
            make_composite(fine_canvas, is_bare=is_bare) for _ in range(max(1, 3 * self.count // 8))
        ]
        parts = (
            [make_cues(small_canvas, one) for one in small],
            [_truth(one) for one in small],
            [make_cues(fine_canvas, one) for one in fine],
            [one.frame for one in fine],
            [one.plate for one in fine],
            [cv2.merge([one.light, one.alpha]) for one in fine],
        )
        return Batch._make([*(torch.from_numpy(np.stack(part)) for part in parts), is_bare])


def _truth(composite: Composite) -> Floats:
    # Just outside the subject, its colour is that of the nearest pixels inside.
    alpha_around, light_around = (cv2.blur(p, (3, 3)) for p in (composite.alpha, composite.light))
    weight = composite.alpha + 0.05 * alpha_around + 1e-6
    colour = (composite.light + 0.05 * light_around) / rgb(weight)
    band = ((alpha_around > 0.01) & (alpha_around < 0.99)).astype(np.float32)
    return cv2.merge([composite.alpha, band, colour, composite.behind])
