"""Our matcher: energy images in eight strips, each whitened by how one person's walks differ."""

import cv2
import numpy as np
from numpy.typing import NDArray

from figureground._core.types import Floats
from figureground.gait.silhouettes import HEIGHT, WIDTH

# Chosen by hand, while looking at results on CASIA A.
COHORT = 6  # with so many people or more, distances are normalised by how unusual the walks are
_COHORT_EXPONENT = 0.35  # of that normalisation; 0.5 would make the distance an angle
_STRIPS = 8
_BLUR = 0.7  # pixels; the sigma with which energy images are smoothed
_AUGMENTATIONS = 300  # distorted copies, which stand for other walks of the same person
# Their standard deviations: shift (pixels), shear, width (share), head and feet (pixels), dilation.
_DISTORTIONS = 0.5, 0.016, 0.03, 0.5, 2, 0.4
_GAP_NOISE = 0.08  # the standard deviation of their smooth, multiplicative noise
_WITHIN_WEIGHT = 0.5  # of the enrolled walks' own variation, against the copies'
_REGULARISATION = 0.3  # in units of the copies' variance at a pixel
_SHIFTS = np.array([0, -1, 1, -2, 2, -3, 3])  # pixels
_SHIFT_PENALTY = 0.03  # the share that is added to a distance for each of those pixels
_MIRROR_PENALTY = 0.05

_WALKS_AT_ONCE, _PROBES_AT_ONCE = 512, 32  # to bound memory


class StripMatcher:
    """Distances from energy images (N, H, W) to each person's nearest walk or mean.

    `labels` number the people from 0 up. The strips' distances are multiplied, so a bag or a coat
    that spoils one costs little. Nothing is learned from anyone outside the gallery.
    """

    def __init__(self, energies: Floats, labels: NDArray[np.int64]) -> None:
        rng = np.random.default_rng(0)
        counts = np.bincount(labels)
        order = labels.argsort(stable=True)
        firsts = np.cumsum(counts) - counts
        walks = _features(energies[order])
        means = np.add.reduceat(walks, firsts, 1) / counts[:, None].astype(np.float32)
        # Each person's mean, then their walks.
        known = np.insert(walks, firsts, means, 1)
        self._starts = firsts + np.arange(len(counts))
        originals = energies[rng.integers(len(energies), size=_AUGMENTATIONS)]
        copies = np.stack([_distort(one, rng) for one in originals])
        distortions = (_features(copies) - _features(originals)) / np.float32(_AUGMENTATIONS**0.5)
        picked = rng.permutation(len(order))[:_AUGMENTATIONS]
        within = walks[:, picked] - means[:, labels[order][picked]]
        within *= np.float32(_WITHIN_WEIGHT * (2 / len(picked)) ** 0.5)
        variations = np.concatenate([distortions, within], 1)
        self._ridge = (
            _REGULARISATION * float(np.square(distortions).sum()) / (HEIGHT * WIDTH) + 1e-9
        )
        variances, eigenvectors = np.linalg.eigh(variations @ variations.mT)
        variances = variances.clip(1e-6)[..., None]
        self._axes = eigenvectors.mT @ variations / np.sqrt(variances)
        self._shrinkage = (1 - np.sqrt(self._ridge / (variances + self._ridge))).mT
        self._centre = means.mean(1, keepdims=True)
        self._has_cohort = len(counts) >= COHORT
        for first in range(0, known.shape[1], _WALKS_AT_ONCE):
            block = known[:, first : first + _WALKS_AT_ONCE]
            block[:] = self._whiten(block)
        self._known = known
        self._lengths = np.einsum("snd,snd->sn", known, known)[:, None]

    def distances(self, energies: Floats) -> Floats:
        """(probes, people).

        A walk is also compared mirrored, since its direction can be unsure, and shifted, since a
        bag drags its centre aside.
        """
        batches = np.split(energies, range(_PROBES_AT_ONCE, len(energies), _PROBES_AT_ONCE))
        return np.concatenate([self._least(batch) for batch in batches])

    def _least(self, energies: Floats) -> Floats:
        variants = [
            np.roll(one, shift, -1) for one in (energies, energies[..., ::-1]) for shift in _SHIFTS
        ]
        penalties = np.add.outer([1, 1 + _MIRROR_PENALTY], _SHIFT_PENALTY * np.abs(_SHIFTS))
        penalties = penalties.astype(np.float32).reshape(-1, 1, 1)
        found = self._whiten(_features(np.concatenate(variants)))
        lengths = np.square(found).sum(2, keepdims=True)
        squares = (lengths + self._lengths - 2 * (self._known @ found.mT).mT).clip(0) + 1
        if self._has_cohort:
            # Two ordinary walks are close anyway; two odd ones that are close say much more.
            squares /= ((lengths + 1) * (self._lengths + 1)) ** np.float32(_COHORT_EXPONENT)
        else:
            squares /= HEIGHT * WIDTH / _STRIPS
        nearest = np.minimum.reduceat(np.exp(np.log(squares).mean(0) / 2), self._starts, 1)
        return (nearest.reshape(len(variants), len(energies), -1) * penalties).min(0)

    def _whiten(self, features: Floats) -> Floats:
        centred = features - self._centre
        kept = centred - (centred @ self._axes.mT * self._shrinkage) @ self._axes
        return kept / np.float32(self._ridge**0.5)


def _features(energies: Floats) -> Floats:
    """(strips, N, pixels)."""
    soft = np.stack([cv2.GaussianBlur(one, (0, 0), _BLUR) for one in energies])
    return np.ascontiguousarray(soft.reshape(len(soft), _STRIPS, -1).swapaxes(0, 1))


def _distort(energy: Floats, rng: np.random.Generator) -> Floats:
    """The image as another mask of the same walk might give it: shifted, fatter, or with gaps."""
    shift, shear, width, head, feet, dilation = rng.normal(size=6) * _DISTORTIONS
    stretch = (feet - head) / HEIGHT
    warp = np.array(
        [[1 + width, shear, shift - (width * WIDTH + shear * HEIGHT) / 2], [0, 1 + stretch, head]]
    )
    moved = cv2.warpAffine(energy, warp, (WIDTH, HEIGHT))
    outline = cv2.magnitude(cv2.Sobel(moved, -1, 1, 0), cv2.Sobel(moved, -1, 0, 1)) / 8
    noise = rng.normal(0, _GAP_NOISE, (8, 4))
    gaps = cv2.resize(noise, (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC)
    return (moved * (1 + gaps) + dilation * outline).astype(np.float32)
