"""GrabCut's iteration, on one box at one size."""

from typing import NamedTuple

import cv2
import numpy as np

from figureground._core.types import Floats, Mask, Pixels
from figureground.cutout.graph import SURE, PixelGraph, contrast_scale
from figureground.cutout.labels import BACKGROUND, FOREGROUND, PROBABLE_BACKGROUND, is_object
from figureground.cutout.mixtures import Mixture

_SETTLED = 0.001  # share of the box that may still change sides
_BIASES = (0.5, 1.0, 2.0)
_LEAST_KNOWN = 0.03
_SPECK = 0.004  # of the box
_NEAR_A_STROKE = 3  # a prior that only strokes give
_SPAN = 0.6  # of the box, each way; an object that spans less has collapsed


class Models(NamedTuple):
    """The colours of both sides, and a bias toward the object that keeps it from collapsing."""

    background: Mixture
    foreground: Mixture
    bias: float = 0

    def preference(self, colours: Pixels) -> Floats:
        """How much less each of (N, 3) colours costs as the object's."""
        return self.background.costs(colours) - self.foreground.costs(colours)


class Solution(NamedTuple):
    """A mask of the solver's image, the models that cut it, and each iteration's energy."""

    mask: Mask
    models: Models
    energies: list[float]


class Solver:
    """Cuts the part `inside` of an image, all else being background. Its flow is kept."""

    def __init__(self, image: Pixels, inside: tuple[slice, slice], gamma: float) -> None:
        self.image, self.inside, self._gamma = image, inside, gamma
        open_ = np.zeros(image.shape[:2], bool)
        open_[inside] = True
        self._graph = PixelGraph(image, open_, np.zeros_like(open_), gamma, contrast_scale(image))
        self._around, self._shape = image[~open_], open_[inside].shape

    def with_rim(self, labels: Pixels) -> Pixels:
        """`labels`; but if next to nothing is background, the top and upper sides stand in."""
        if len(self._around) + np.count_nonzero(~is_object(labels)) >= _LEAST_KNOWN * labels.size:
            return labels
        rim = np.zeros(self._shape, bool)
        rim[: 1 + len(rim) * 7 // 10] = True
        rim[1:, 1:-1] = False
        return np.where(rim & (labels > FOREGROUND), np.uint8(BACKGROUND), labels)

    def start(self, labels: Pixels, prior: Floats, *, boxed: bool) -> Models:
        """The first models. `labels` and `prior` are those of the part inside.

        Unless it is `boxed`, the object may be small, and starts as what strokes mark.
        """
        colours, flat = self._graph.colours, labels.ravel()
        front = is_object(flat)
        if (flat == PROBABLE_BACKGROUND).any() and front.any():
            back_colours, front_colours = self._sides(front)
            return Models(Mixture.of(back_colours), Mixture.of(front_colours))
        known = self._sides(flat != BACKGROUND)[0]
        # The object starts as what is least like the known background (Lempitsky et al., 2009).
        outside, keep = Mixture.of(known), flat == FOREGROUND
        oddness = np.minimum(
            outside.costs(colours) - np.median(outside.costs(known) if len(known) else 0), 10
        )
        oddness += 3 * prior.ravel()
        open_ = oddness[flat > FOREGROUND]
        low, high = np.quantile(open_, [0.25, 0.6]) if len(open_) else (-np.inf, np.inf)
        back, front = (
            (flat > FOREGROUND) & (oddness <= low),
            (flat > FOREGROUND) & (oddness >= high) | keep,
        )
        if keep.any() and not boxed:
            front = keep | (prior.ravel() > _NEAR_A_STROKE)
            back = ~front
        return Models(
            Mixture.of(np.concatenate([known, colours[back]])), Mixture.of(colours[front])
        )

    def settle(
        self, labels: Pixels, prior: Floats, models: Models, most: int, *, learn: bool = True
    ) -> Solution:
        """Cut and fit by turns until the labels settle, or `most` times."""
        colours, flat = self._graph.colours, labels.ravel()
        place = prior.ravel() + np.float32(models.bias)
        sure = np.array([-2 * SURE, 2 * SURE, 0, 0], np.float32)[flat]
        mask, energies = np.zeros(self.image.shape[:2], bool), []
        front: Mask | None = None
        for _ in range(most):
            if front is not None:
                back_colours, front_colours = self._sides(front)
                models = Models(
                    models.background.refitted(back_colours),
                    models.foreground.refitted(front_colours),
                    models.bias,
                )
            as_back, as_front = (
                models.background.costs(colours),
                models.foreground.costs(colours) - place,
            )
            before, front = front, self._graph.cut(np.clip(as_back - as_front, -SURE, SURE) + sure)
            mask[self.inside] = front.reshape(self._shape)
            data = np.where(front, as_front, as_back).sum(dtype=float)
            data += models.background.costs(self._around).sum(dtype=float)
            energies.append(float(data) + self._graph.outline_cost(mask))
            if not learn or (before is not None and np.mean(before != front) < _SETTLED):
                break
        return Solution(mask, models, energies)

    def fill_box(self, labels: Pixels, prior: Floats, models: Models, most: int) -> Solution:
        """`settle`, with more and more bias while the object is much smaller than its box."""
        best = self.settle(labels, prior, models, most)
        # A crisp little object in a loose box has not collapsed; a larger one must be as crisp.
        limit = self._blur(best) + 0.15 if best.mask[self.inside].mean() > _SPECK else 1
        for bias in _BIASES:
            if self._span(best) >= _SPAN:
                break
            found = self.settle(labels, prior, models._replace(bias=bias), most)
            if self._span(found) > self._span(best) and self._blur(found) <= limit:
                best = found
        return best

    def _blur(self, solution: Solution) -> float:
        """0 for an outline along strong edges only, and about 1 for one through plain colour."""
        mask = solution.mask
        length = np.count_nonzero(mask[1:] ^ mask[:-1]) + np.count_nonzero(
            mask[:, 1:] ^ mask[:, :-1]
        )
        return self._graph.outline_cost(mask) / (self._gamma * (1 + 2**0.5) * (int(length) + 1))

    def _span(self, solution: Solution) -> float:
        _, _, width, height = cv2.boundingRect(solution.mask.view(np.uint8))
        return float(min(height / self._shape[0], width / self._shape[1]))

    def _sides(self, front: Mask) -> tuple[Pixels, Pixels]:
        colours = self._graph.colours
        return np.concatenate([self._around, colours.compress(~front, 0)]), colours.compress(
            front, 0
        )
