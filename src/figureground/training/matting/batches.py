"""Batches of composites. Each depends on the seed and its step alone, so a run resumes exactly."""

from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.utils.data import Dataset

from figureground._core.types import Floats
from figureground.training.composites.canvas import Canvas, rgb
from figureground.training.composites.library import Library
from figureground.training.matting.cues import make_cues
from figureground.training.matting.examples import Composite, make_composite

# Sizes take turns so that the network cannot learn where the border is.
_COARSE_SIZES = (128, 112, 128, 192)
_FINE_SIZE = 192
_FINE_RATIOS = (4, 3, 2, 4, 3, 4, 3, 2, 4, 1)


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


class Batches(Dataset[Batch]):
    """The batch of each step; it has the pixels of `count` composites of 128x128."""

    def __init__(self, library: Library, seed: int, count: int) -> None:
        self.library, self.seed, self.count = library, seed, count

    def __getitem__(self, step: int) -> Batch:
        rng = np.random.default_rng([self.seed, step])
        size, ratio = (turns[step % len(turns)] for turns in (_COARSE_SIZES, _FINE_RATIOS))
        small_canvas = Canvas(self.library, size, 1, rng)
        fine_canvas = Canvas(self.library, _FINE_SIZE, ratio, rng)
        count = max(2, round(self.count * (128 / size) ** 2))
        small = [make_composite(small_canvas) for _ in range(count)]
        fine = [make_composite(fine_canvas) for _ in range(max(1, 3 * self.count // 8))]
        parts = (
            [make_cues(small_canvas, one) for one in small],
            [_truth(one) for one in small],
            [make_cues(fine_canvas, one) for one in fine],
            [one.frame for one in fine],
            [one.plate for one in fine],
            [cv2.merge([one.light, one.alpha]) for one in fine],
        )
        return Batch(*(torch.from_numpy(np.stack(part)) for part in parts))


def _truth(composite: Composite) -> Floats:
    # Just outside the subject, its colour is that of the nearest pixels inside.
    alpha_around, light_around = (cv2.blur(p, (3, 3)) for p in (composite.alpha, composite.light))
    weight = composite.alpha + 0.05 * alpha_around + 1e-6
    colour = (composite.light + 0.05 * light_around) / rgb(weight)
    band = ((alpha_around > 0.01) & (alpha_around < 0.99)).astype(np.float32)
    return cv2.merge([composite.alpha, band, colour, composite.behind])
