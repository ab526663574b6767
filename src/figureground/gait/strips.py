"""Our matcher: energy images in eight strips, each whitened by how one person's walks differ."""

import cv2
import numpy as np
from numpy.typing import NDArray

from figureground._core.types import Floats
from figureground.gait.silhouettes import HEIGHT, WIDTH

CROWD = 6  # people from whom on a gallery knows what is usual
_STRIPS = 8
_DISTORTIONS = 300
_OWN_WEIGHT = 0.5
_DAMPING = 0.3  # in units of the distortions' variance at a pixel
_SHIFTS = np.array([0, -1, 1, -2, 2, -3, 3])
_MIRRORED, _SHIFTED = 0.05, 0.03  # the share that is added to a distance; for each pixel
_ODDNESS = 0.35  # 0.5 would make the distance an angle
_BLOCK = 512


class StripMatcher:
    """Distances from energy images (N, H, W) to each person's nearest walk or mean.

    `owners` number the people from 0 up. The strips' distances are multiplied, so a bag or a coat
    that spoils one costs little. Nothing is learned from anyone outside the gallery.
    """

    def __init__(self, energies: Floats, owners: NDArray[np.int64]) -> None:
        rng, counts = np.random.default_rng(0), np.bincount(owners)
        order = owners.argsort(stable=True)
        self._starts = np.cumsum(counts + 1) - counts - 1
        walks = _features(energies[order])
        means = np.add.reduceat(walks, np.cumsum(counts) - counts, 1) / counts[:, None].astype(
            np.float32
        )
        # Each person's mean, then their walks.
        known = np.insert(walks, np.cumsum(counts) - counts, means, 1)
        some = energies[rng.integers(len(energies), size=_DISTORTIONS)]
        distorted = (
            _features(np.stack([_distort(one, rng) for one in some])) - _features(some)
        ) / np.float32(_DISTORTIONS**0.5)
        picked = rng.permutation(len(order))[:_DISTORTIONS]
        own = (walks[:, picked] - means[:, owners[order][picked]]) * np.float32(
            _OWN_WEIGHT * (2 / len(picked)) ** 0.5
        )
        variations = np.concatenate([distorted, own], 1)
        self._damping = _DAMPING * float(np.square(distorted).sum()) / (HEIGHT * WIDTH) + 1e-9
        spreads, mixes = np.linalg.eigh(variations @ variations.mT)
        spreads = spreads.clip(1e-6)[..., None]
        self._axes = mixes.mT @ variations / np.sqrt(spreads)
        self._shrinkage = (1 - np.sqrt(self._damping / (spreads + self._damping))).mT
        self._centre, self._is_crowd = means.mean(1, keepdims=True), len(counts) >= CROWD
        for first in range(0, known.shape[1], _BLOCK):
            known[:, first : first + _BLOCK] = self._whiten(known[:, first : first + _BLOCK])
        self._known, self._lengths = known, np.einsum("snd,snd->sn", known, known)[:, None]

    def distances(self, energies: Floats) -> Floats:
        """(probes, people).

        A walk is also tried mirrored, since its direction can be unsure, and shifted, since a bag
        drags its centre aside.
        """
        return np.concatenate(
            [self._least(energies[at : at + 32]) for at in range(0, len(energies), 32)]
        )

    def _least(self, energies: Floats) -> Floats:
        tries = [
            np.roll(one, shift, -1) for one in (energies, energies[..., ::-1]) for shift in _SHIFTS
        ]
        penalties = np.add.outer([1, 1 + _MIRRORED], _SHIFTED * np.abs(_SHIFTS)).astype(np.float32)
        found = self._whiten(_features(np.concatenate(tries)))
        lengths = np.square(found).sum(2, keepdims=True)
        squares = (lengths + self._lengths - 2 * (self._known @ found.mT).mT).clip(0) + 1
        if self._is_crowd:
            # Two ordinary walks are close anyway; two odd ones that are close say much more.
            squares /= ((lengths + 1) * (self._lengths + 1)) ** np.float32(_ODDNESS)
        else:
            squares /= HEIGHT * WIDTH / _STRIPS
        nearest = np.minimum.reduceat(np.exp(np.log(squares).mean(0) / 2), self._starts, 1)
        return (nearest.reshape(len(tries), len(energies), -1) * penalties.reshape(-1, 1, 1)).min(0)

    def _whiten(self, features: Floats) -> Floats:
        centred = features - self._centre
        kept = centred - (centred @ self._axes.mT * self._shrinkage) @ self._axes
        return kept / np.float32(self._damping**0.5)


def _features(energies: Floats) -> Floats:
    """(strips, N, pixels)."""
    soft = np.stack([cv2.GaussianBlur(one, (0, 0), 0.7) for one in energies])
    return np.ascontiguousarray(soft.reshape(len(soft), _STRIPS, -1).swapaxes(0, 1))


def _distort(energy: Floats, rng: np.random.Generator) -> Floats:
    """The image as another mask of the same walk might give it: shifted, fatter, or with gaps."""
    shift, lean, width, head, feet, fatness = rng.normal(size=6) * (0.5, 0.016, 0.03, 0.5, 2, 0.4)
    stretch = (feet - head) / HEIGHT
    warp = np.array(
        [[1 + width, lean, shift - (width * WIDTH + lean * HEIGHT) / 2], [0, 1 + stretch, head]]
    )
    moved = cv2.warpAffine(energy, warp, (WIDTH, HEIGHT))
    outline = cv2.magnitude(cv2.Sobel(moved, -1, 1, 0), cv2.Sobel(moved, -1, 0, 1)) / 8
    gaps = cv2.resize(rng.normal(0, 0.08, (8, 4)), (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC)
    return (moved * (1 + gaps) + fatness * outline).astype(np.float32)
