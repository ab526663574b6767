"""Takes as the networks see them: shrunk for the coarse one, and cut into tiles for the refiner."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor

from figureground._core.types import Floats, Pixels
from figureground.matting.history import History
from figureground.matting.tiles import HALO, TILE, Corners
from figureground.training.composites.batches import SeededBatches
from figureground.training.composites.canvas import Canvas
from figureground.training.composites.library import Library
from figureground.training.matting.cues import PersonPlan, plan_person_cue
from figureground.training.matting.takes import (
    Take,
    take_of_photo,
    take_with_plate,
    take_without_plate,
)
from figureground.vision.resample import shrink

# For takes with a plate, and without. The person network needs more to go by.
_SIDES = (128, 160, 144), (160, 192, 176)  # of the shrunk frames, step by step in turn
_RATIOS = (1, 2, 2, 3, 3, 4, 4), (1, 2, 2, 2, 3, 3, 4)  # by which they are shrunk
_VIEWS = 1.4, 0.85, 1.1  # the person network's zoom on each of those sizes
_TILES = 40  # of each take
_PHOTO_SHARE = 0.17  # of the takes without a plate


class Batch(NamedTuple):
    """N takes of T frames. Pictures have 8 bits or 16, and the last axis of each is its width.

    Attributes
    ----------
    frames, plates, covered, motion, person
        (N, T, C, H, W): the cues of `run_coarse`. `person` is filled in by `with_person_cue`.
    truth
        (N, T, 8, H, W): premultiplied RGBA, the background, and where alpha is known.
    frame_tiles, plate_tiles, true_tiles
        (N, T, K, C, side, side): RGB with the halo, and premultiplied RGBA without.
    corners
        (N, K, 2): the top and left of each tile.
    ratio, is_exact
        (N,): how many times the frames were shrunk, and whether no model labelled them.
    """

    frames: Tensor
    plates: Tensor
    covered: Tensor
    motion: Tensor
    person: Tensor
    truth: Tensor
    frame_tiles: Tensor
    plate_tiles: Tensor
    true_tiles: Tensor
    corners: Tensor
    ratio: Tensor
    is_exact: Tensor

    def mirrored(self) -> Batch:
        *pictures, corners, ratio, is_exact = self
        last = ratio[:, None] * self.frames.shape[-1] - TILE
        corners = torch.stack([corners[..., 0], last - corners[..., 1]], 2)
        return Batch._make([*(one.flip(-1) for one in pictures), corners, ratio, is_exact])

    def excerpt(self, frames: slice, tiles: slice) -> Batch:
        """Some of the frames and tiles of each take."""
        *pictures, corners, ratio, is_exact = self
        *shrunk, frame_tiles, plate_tiles, true_tiles = (one[:, frames] for one in pictures)
        cut = (one[:, :, tiles] for one in (frame_tiles, plate_tiles, true_tiles))
        return Batch._make([*shrunk, *cut, corners[:, tiles], ratio, is_exact])


class Draft(NamedTuple):
    """A batch as a worker leaves it, before the person network has seen it.

    `turn` counts the earlier steps of the same networks.
    """

    batch: Batch
    plan: PersonPlan
    is_bare: bool
    step: int
    turn: int


class Batches(SeededBatches[Draft]):
    """Each step's `count` takes. One step in `bare_every` has no plates."""

    def __init__(self, library: Library, seed: int, count: int, bare_every: int = 2) -> None:
        super().__init__(library, seed, count)
        self._bare_every = bare_every

    @property
    def period(self) -> int:
        """The steps after which takes of the same kind and size come again."""
        return self._bare_every * len(_VIEWS)

    def __getitem__(self, step: int) -> Draft:
        rng = np.random.default_rng([self.seed, step])
        is_bare = (step + 1) % self._bare_every == 0
        turn = step // self._bare_every
        side, view = _SIDES[is_bare][turn % len(_VIEWS)], _VIEWS[turn % len(_VIEWS)]
        examples = []
        plans = []
        for ratio in rng.choice(_RATIOS[is_bare], self.count).tolist():
            is_photo = is_bare and bool(self.library.photos) and rng.random() < _PHOTO_SHARE
            ratio = 1 if is_photo else ratio
            canvas = Canvas(self.library, side * ratio, ratio, rng)
            make = take_of_photo if is_photo else take_without_plate if is_bare else take_with_plate
            take = make(canvas)
            small = [shrink(frame, ratio) for frame in take.frames]
            truth = _shrunk_truth(take, side)
            person, plan = plan_person_cue(canvas, take, small, truth[:, 3], view)
            tiles = _cut_tiles(take, _choose_corners(canvas, take))
            examples.append(
                (*_cues(take, small, ratio), person, truth, *tiles, ratio, take.known is None)
            )
            plans.append(plan)
        return Draft(Batch(*_stacked(examples)), PersonPlan(*_stacked(plans)), is_bare, step, turn)


def _stacked(rows: Sequence[tuple[object, ...]]) -> list[Tensor]:
    return [torch.from_numpy(np.array(own, order="C")) for own in zip(*rows, strict=True)]


def _planes(images: list[np.ndarray]) -> np.ndarray:
    """Pictures with their channels before their rows."""
    return np.moveaxis(np.stack(images), -1, -3)


def _cues(take: Take, small: list[Pixels], ratio: int) -> list[np.ndarray]:
    history = History()
    motion = []
    for frame in small:
        history.add(frame)
        motion.append(history.motion())
    plates = [shrink(plate, ratio) for plate in take.plates] if take.covered.any() else small
    covered = [[take.covered[::ratio, ::ratio]]] * len(small)
    return [_planes(small), _planes(plates), np.array(covered, np.uint8), _half(np.array(motion))]


def _shrunk_truth(take: Take, side: int) -> np.ndarray:
    def shrunk(images: list[Floats]) -> Floats:
        return _planes(
            [cv2.resize(one, (side, side), interpolation=cv2.INTER_AREA) for one in images]
        )

    behinds = shrunk(take.behinds)
    behinds[:, 3] = 1 if take.known is None else take.known
    return _half(np.concatenate([shrunk(take.subjects), behinds], 1))


def _choose_corners(canvas: Canvas, take: Take) -> Corners:
    """Mostly tiles that the outline crosses in every frame, and some others, where doubt can be."""
    count = canvas.size // TILE
    shares = [
        cv2.resize(cv2.extractChannel(one, 3), (count, count), interpolation=cv2.INTER_AREA)
        for one in take.subjects[::2]
    ]
    is_edge = np.mean([(share > 0.003) & (share < 0.997) for share in shares], 0)
    odds = is_edge + 0.05 * cv2.dilate(is_edge, None) + 0.01 * shares[0] + 0.003
    odds = odds.ravel() / odds.sum()
    chosen = canvas.rng.choice(count**2, _TILES, replace=False, p=odds)
    return TILE * np.stack(np.divmod(chosen, count), 1)


def _cut_tiles(take: Take, corners: Corners) -> list[np.ndarray]:
    def cut(images: list[np.ndarray], halo: int) -> np.ndarray:
        size = len(images[0])
        rows, columns = (corners.T[..., None] + np.arange(-halo, TILE + halo)).clip(0, size - 1)
        places = size * rows[:, :, None] + columns[:, None]
        return _planes([one.reshape(size**2, -1).take(places, 0) for one in images])

    return [cut(take.frames, HALO), cut(take.plates, HALO), _half(cut(take.subjects, 0)), corners]


def _half(planes: Floats) -> np.ndarray:
    """In 16 bits; PyTorch converts many times faster than NumPy."""
    return torch.from_numpy(planes).half().numpy()
