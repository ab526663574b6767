"""GrabCut's iteration, on one box at one size."""

from typing import NamedTuple

import cv2
import numpy as np

from figureground._core.types import Floats, Mask, Pixels
from figureground.cutout.graph import HARD_CONSTRAINT, PixelGraph, contrast_scale
from figureground.cutout.labels import BACKGROUND, FOREGROUND, PROBABLE_BACKGROUND, is_object
from figureground.cutout.mixtures import ColourModels, Mixture

# Chosen by hand, while looking at results on the MSRC photos.
_CONVERGED = 0.001  # share of the box that may still change sides
_LEAST_BACKGROUND = 0.03  # of the box's area; with less, the picture's rim is taken for background
_MOST_NOVELTY = 10  # energy; colours that are less like the background count no more
_PRIOR_GAIN = 3  # the weight of the prior against that novelty
_START_QUANTILES = 0.25, 0.6  # of novelty: background starts below one, the object above the other
_STROKE_PRIOR = 3  # energy that only a stroke nearby gives
_LEAST_SPAN = 0.6  # of the box, each way; an object that spans less has collapsed
_BIASES = (0.5, 1.0, 2.0)  # energies that are then added in turn
_WEAKNESS_SLACK = 0.15  # how much weaker the edges of a larger object may be
_SPECK = 0.004  # of the box's area; an object this small sets no limit on those edges


class Solution(NamedTuple):
    """A mask of the solver's image, the models that cut it, and each iteration's energy."""

    mask: Mask
    models: ColourModels
    energies: list[float]


class Solver:
    """Cuts the part `inside` of an image, all else being background. Its flow is kept."""

    def __init__(self, image: Pixels, inside: tuple[slice, slice], gamma: float) -> None:
        self.image = image
        self.inside = inside
        self._gamma = gamma
        unknown = np.zeros(image.shape[:2], bool)
        unknown[inside] = True
        self._graph = PixelGraph(
            image, unknown, np.zeros_like(unknown), gamma, contrast_scale(image)
        )
        self._around = image[~unknown]
        self._shape = unknown[inside].shape

    def with_rim(self, labels: Pixels) -> Pixels:
        """`labels`; but if next to nothing is background, the top and upper sides stand in."""
        background = len(self._around) + np.count_nonzero(~is_object(labels))
        if background >= _LEAST_BACKGROUND * labels.size:
            return labels
        rim = np.zeros(self._shape, bool)
        rim[: 1 + len(rim) * 7 // 10] = True
        rim[1:, 1:-1] = False
        return np.where(rim & (labels > FOREGROUND), np.uint8(BACKGROUND), labels)

    def start(self, labels: Pixels, prior: Floats, *, boxed: bool) -> ColourModels:
        """The first models. `labels` and `prior` are those of the part inside.

        Unless it is `boxed`, the object may be small, and starts as what strokes mark.
        """
        colours = self._graph.colours
        flat = labels.ravel()
        front = is_object(flat)
        if (flat == PROBABLE_BACKGROUND).any() and front.any():
            back_colours, front_colours = self._sides(front)
            return ColourModels(Mixture.fit(back_colours), Mixture.fit(front_colours))
        known = self._sides(flat != BACKGROUND)[0]
        # The object starts as what is least like the known background (Lempitsky et al., 2009).
        outside = Mixture.fit(known)
        usual_cost = np.median(outside.costs(known) if len(known) else 0)
        novelty = np.minimum(outside.costs(colours) - usual_cost, _MOST_NOVELTY)
        novelty += _PRIOR_GAIN * prior.ravel()
        keep = flat == FOREGROUND
        unknown = flat > FOREGROUND
        low, high = np.quantile(novelty[unknown], _START_QUANTILES) if unknown.any() else (0, 0)
        back = unknown & (novelty <= low)
        front = unknown & (novelty >= high) | keep
        if keep.any() and not boxed:
            front = keep | (prior.ravel() > _STROKE_PRIOR)
            back = ~front
        background = Mixture.fit(np.concatenate([known, colours[back]]))
        return ColourModels(background, Mixture.fit(colours[front]))

    def iterate(
        self,
        labels: Pixels,
        prior: Floats,
        models: ColourModels,
        iterations: int,
        learn: bool = True,
    ) -> Solution:
        """The paper's iterative minimisation: cut and fit by turns until the labels converge."""
        colours = self._graph.colours
        biased_prior = prior.ravel() + np.float32(models.bias)
        constraints = HARD_CONSTRAINT * np.array([-2, 2, 0, 0], np.float32)[labels.ravel()]
        mask = np.zeros(self.image.shape[:2], bool)
        energies = []
        front: Mask | None = None
        for _ in range(iterations):
            if front is not None:
                back_colours, front_colours = self._sides(front)
                models = models._replace(
                    background=models.background.refitted(back_colours),
                    foreground=models.foreground.refitted(front_colours),
                )
            back_costs = models.background.costs(colours)
            front_costs = models.foreground.costs(colours) - biased_prior
            log_odds = np.clip(back_costs - front_costs, -HARD_CONSTRAINT, HARD_CONSTRAINT)
            before = front
            front = self._graph.cut(log_odds + constraints)
            mask[self.inside] = front.reshape(self._shape)
            data_term = np.where(front, front_costs, back_costs).sum(dtype=float)
            data_term += models.background.costs(self._around).sum(dtype=float)
            energies.append(float(data_term) + self._graph.outline_cost(mask))
            if not learn or (before is not None and np.mean(before != front) < _CONVERGED):
                break
        return Solution(mask, models, energies)

    def fill_box(
        self, labels: Pixels, prior: Floats, models: ColourModels, iterations: int
    ) -> Solution:
        """`iterate`, with more and more bias while the object is much smaller than its box."""
        best = self.iterate(labels, prior, models, iterations)
        # A crisp little object in a loose box has not collapsed; a larger one must be as crisp.
        is_speck = best.mask[self.inside].mean() <= _SPECK
        limit = 1 if is_speck else self._edge_weakness(best) + _WEAKNESS_SLACK
        for bias in _BIASES:
            if self._span(best) >= _LEAST_SPAN:
                break
            found = self.iterate(labels, prior, models._replace(bias=bias), iterations)
            if self._span(found) > self._span(best) and self._edge_weakness(found) <= limit:
                best = found
        return best

    def _edge_weakness(self, solution: Solution) -> float:
        """0 for an outline along strong edges only, and about 1 for one through plain colour."""
        mask = solution.mask
        length = np.count_nonzero(mask[1:] ^ mask[:-1])
        length += np.count_nonzero(mask[:, 1:] ^ mask[:, :-1])
        return self._graph.outline_cost(mask) / (self._gamma * (1 + 2**0.5) * (int(length) + 1))

    def _span(self, solution: Solution) -> float:
        _, _, width, height = cv2.boundingRect(solution.mask.view(np.uint8))
        return float(min(height / self._shape[0], width / self._shape[1]))

    def _sides(self, front: Mask) -> tuple[Pixels, Pixels]:
        colours = self._graph.colours
        background = np.concatenate([self._around, colours.compress(~front, 0)])
        return background, colours.compress(front, 0)
