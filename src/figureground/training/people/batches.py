"""Examples as tensors, with the heat maps and weights that the losses need."""

from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor

from figureground._core.types import Floats
from figureground.training.composites.batches import SeededBatches
from figureground.training.composites.canvas import grid
from figureground.training.composites.library import Library
from figureground.training.labelling.labels import UNSURE
from figureground.training.people.examples import Example, make_example, whole_person
from figureground.vision.people.model import STRIDE
from figureground.vision.people.segmentation import CELL, PARTS

_SIZES = (256, 224, 320, 256, 384, 288, 320)  # pixels a side, step by step in turn
_TRACKED_SIZES = (192, 224, 176)  # of whole people, as the tracker crops them
_ROUND = 4  # steps
# Shares of the height and the width.
_SHAPES = [(1, 1), (3 / 4, 1), (1, 1), (5 / 8, 1), (1, 5 / 8)]
_HEAD_SIZE = 1.5  # times a palm's
_DOUBT = 4  # how many of its radii from where it was guessed a hidden part may be


class Batch(NamedTuple):
    """All are (N, C, H, W). The last three have a value for each `CELL` pixels a side."""

    images: Tensor
    alphas: Tensor
    known: Tensor
    is_exact: Tensor
    people: Tensor
    heat: Tensor
    heat_known: Tensor


class Batches(SeededBatches[Batch]):
    """Each step's examples, with the pixels of about `count` of 256x256.

    Of every four steps, `tracked` have whole people, since few other examples show both hands.
    """

    def __init__(self, library: Library, seed: int, count: int, tracked: int = 1) -> None:
        super().__init__(library, seed, count)
        self._tracked = tracked

    def __getitem__(self, step: int) -> Batch:
        if step % _ROUND >= _ROUND - self._tracked and self.library.photos:
            canvas, count = self.canvas(step, _TRACKED_SIZES)
            return Batch(*_stacked([whole_person(canvas) for _ in range(count)]))
        canvas, count = self.canvas(step, _SIZES)
        shares = _SHAPES[step % len(_SHAPES)]
        sides = [STRIDE * round(share * canvas.size / STRIDE) for share in shares]
        count = round(count * canvas.size**2 / (sides[0] * sides[1]))
        stacks = _stacked([make_example(canvas) for _ in range(count)])
        batch = Batch(*(_middle(stack, sides, canvas.size) for stack in stacks))
        return batch._replace(images=batch.images.contiguous(memory_format=torch.channels_last))


def _stacked(examples: list[Example]) -> list[Tensor]:
    return [torch.from_numpy(np.stack(own)) for own in zip(*map(_planes, examples), strict=True)]


def _middle(stack: Tensor, sides: list[int], size: int) -> Tensor:
    for axis, side in enumerate(sides, 2):
        length = stack.shape[axis]
        stack = stack.narrow(axis, length * (size - side) // size // 2, -(-length * side // size))
    return stack


def _planes(example: Example) -> list[np.ndarray]:
    people = example.people[CELL // 2 :: CELL, CELL // 2 :: CELL]
    return [
        example.scene.transpose(2, 0, 1),
        example.alpha.clip(0, 1)[None],
        (example.people != UNSURE)[None].astype(np.float32),
        np.full((1, 1, 1), example.is_exact),
        people[None],
        *_heat_maps(example, people),
    ]


def _heat_maps(example: Example, people: np.ndarray) -> tuple[Floats, Floats]:
    """A bump on each part that is seen, and where the lack of one is known."""
    unposed = (people != 0) & ~np.isin(people, example.posed)
    known = 1 - cv2.dilate(unposed.astype(np.float32), np.ones((3, 3), np.uint8))
    known = np.stack([known] * len(PARTS))
    heat = np.zeros_like(known)
    y, x = CELL * grid(len(people)) + (CELL - 1) / 2
    for kind, point, radius, is_seen in example.parts:
        spread = max(radius * (_HEAD_SIZE if kind == 0 else 1), 0.7 * CELL)
        distance = np.hypot(x - point[0], y - point[1]) / spread
        if is_seen:
            np.maximum(heat[kind], np.exp(-(distance**2) / 2), out=heat[kind])
        else:
            known[kind][distance < _DOUBT] = 0
    return heat, np.maximum(known, heat > 0.1)
