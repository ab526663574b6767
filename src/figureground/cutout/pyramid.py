"""Coarse to fine: cut a small copy, then cut again in a band at each larger size.

The banded cuts follow Lombaert et al. (2005).
"""

from functools import cached_property
from itertools import pairwise

import cv2
import numpy as np

from figureground._core.errors import UsageError
from figureground._core.types import Box, Floats, Mask, Pixels
from figureground.cutout.graph import PixelGraph, contrast_scale
from figureground.cutout.labels import FOREGROUND, is_object, relabel, shrink_labels
from figureground.cutout.mixtures import ColourModels
from figureground.cutout.solver import Solver
from figureground.vision.resample import enlarge, shrink
from figureground.vision.shapes import grow

_PAPER_GAMMA = 50  # the weight of the smoothness term
# Chosen by hand, while looking at results on the MSRC photos.
_COARSE_GAMMA = 12
_BAND_GAMMA = 25
_COARSE_PIXELS = 8000  # of the box, in the small copy
_LEAST_COARSE_SIDE = 8  # pixels that a sliver of a box keeps across
_MARGIN = 0.15  # of the box's side; the background farther off says little of what is in the box

_MOST_EXACT_PIXELS = 40_000_000  # each takes about 150 bytes
_RATIOS = sorted(2**twos * 3**threes for twos in range(8) for threes in range(5))


class Pyramid:
    """The surroundings of a box at each size, with the solvers that work on them.

    Attributes
    ----------
    crop
        Those surroundings, as slices of the image.
    ratio
        How many times the coarse solver's copy is shrunk.
    """

    def __init__(self, image: Pixels, box: Box) -> None:
        x, y, width, height = self.box = box
        margin = int(_MARGIN * np.sqrt(width * height)) + 2
        wanted = np.sqrt(width * height / _COARSE_PIXELS)
        wanted = min(wanted, min(width, height) / _LEAST_COARSE_SIDE)
        self.ratio = min(_RATIOS, key=lambda ratio: abs(np.log(ratio / wanted)))
        self._left, self._top = max(x - margin, 0), max(y - margin, 0)
        self.crop = np.s_[self._top : y + height + margin, self._left : x + width + margin]
        ratios = [self.ratio]
        while ratios[-1] > 1:
            ratios.append(ratios[-1] // (2 if ratios[-1] % 3 else 3))
        self._images = {1: np.ascontiguousarray(image[self.crop])}
        for finer, ratio in pairwise(reversed(ratios)):
            self._images[ratio] = shrink(self._images[finer], ratio // finer)
        self._ratios = ratios
        self.coarse = Solver(self._images[self.ratio], self._inside(self.ratio), _COARSE_GAMMA)

    @cached_property
    def exact(self) -> Solver:
        """The solver at full size."""
        if self.box[2] * self.box[3] > _MOST_EXACT_PIXELS:
            raise UsageError("`exact` is limited to a box of 40 megapixels; leave it out.")
        return Solver(self._images[1], self._inside(1), _PAPER_GAMMA)

    def coarse_labels(self, labels: Pixels) -> Pixels:
        """The labels of the whole image, as the coarse solver takes them."""
        small = shrink_labels(labels[self.crop], self.ratio)
        return np.ascontiguousarray(small[self.coarse.inside])

    def coarse_plane(self, plane: Floats) -> Floats:
        """A plane over `crop`, as the coarse solver takes it."""
        return self._shrunk(plane, self.ratio)[self.coarse.inside]

    def full_plane(self, plane: Floats | float) -> Floats:
        """The inverse of `coarse_plane`, with zeros outside the box."""
        coarse = np.zeros(self.coarse.image.shape[:2], np.float32)
        coarse[self.coarse.inside] = plane
        return enlarge(coarse, self.ratio, self._images[1].shape)

    def refine(
        self, mask: Mask, labels: Pixels, models: ColourModels, prior: Floats | None
    ) -> Mask:
        """The coarse solver's `mask` at full size. That and the `prior` are over `crop`."""
        for above, ratio in pairwise(self._ratios):
            image = self._images[ratio]
            step = above // ratio
            known = shrink_labels(labels[self.crop], ratio)
            enlarged = enlarge(255 * mask.view(np.uint8), step, image.shape)
            mask = is_object(relabel(known, enlarged > 127))
            band = (grow(mask, 2 * step) ^ grow(mask, -2 * step)) & (known > FOREGROUND)
            graph = PixelGraph(image, band, mask, _BAND_GAMMA, contrast_scale(image))
            log_odds = models.log_odds(graph.colours)
            if prior is not None:
                log_odds += self._shrunk(prior, ratio).ravel()[graph.indices]
            mask.ravel()[graph.indices] = graph.cut(log_odds)
        return mask

    def _shrunk(self, plane: Floats, ratio: int) -> Floats:
        height, width = self._images[ratio].shape[:2]
        below, beside = ratio * height - plane.shape[0], ratio * width - plane.shape[1]
        padded = cv2.copyMakeBorder(plane, 0, below, 0, beside, cv2.BORDER_REPLICATE)
        return cv2.resize(padded, (width, height), interpolation=cv2.INTER_AREA)

    def _inside(self, ratio: int) -> tuple[slice, slice]:
        x, y, width, height = self.box
        x, y = x - self._left, y - self._top
        return np.s_[y // ratio : -(-(y + height) // ratio), x // ratio : -(-(x + width) // ratio)]
