"""GrabCut (Rother, Kolmogorov and Blake, SIGGRAPH 2004)."""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np
from numpy.typing import ArrayLike

from figureground._core.checks import as_frame
from figureground._core.errors import UsageError
from figureground._core.types import Floats, Mask, Pixels
from figureground.cutout.labels import (
    BACKGROUND,
    FOREGROUND,
    is_object,
    relabel,
)
from figureground.cutout.markup import Markup
from figureground.cutout.priors import box_prior, person_prior, stroke_prior
from figureground.cutout.pyramid import Pyramid
from figureground.cutout.solver import Models, Solution
from figureground.cutout.strokes import Mark
from figureground.vision.shapes import drop_specks, parts_touching

_ISLAND = 0.1  # of the object's area


class GrabCut:
    """Cuts an object out of a photo, and takes strokes that correct the cut.

    The same image, start and strokes always give the same mask, and sure labels never change.

    Parameters
    ----------
    image
        RGB uint8 (H, W, 3).
    box
        (x, y, w, h) around the object; all outside it is background.
    mask
        uint8 (H, W) of OpenCV's labels: 0 background, 1 foreground, 2 and 3 probably so. A bool
        mask is all probable. With neither box nor mask, the box is the whole picture.
    exact
        Iterate on all pixels of the box, not on a small copy and bands along the outline.
    iterations
        The most that a cut may take; it ends sooner when the labels settle.
    models, learn
        Colour models to start from, and whether to fit them further.
    person
        float32 (H, W): the probability of a person, from `person_in_box`. It outweighs the colours,
        so hair and clothes that match the background stay.
    """

    def __init__(
        self,
        image: Pixels,
        *,
        box: Sequence[float] | None = None,
        mask: ArrayLike | None = None,
        exact: bool = False,
        iterations: int = 10,
        models: Models | None = None,
        learn: bool = True,
        person: Floats | None = None,
    ) -> None:
        self._image = as_frame(image, "image")
        if person is not None and person.shape != self._image.shape[:2]:
            raise UsageError(f"person must be of shape {self._image.shape[:2]}, like the image.")
        self._person = person
        if iterations < 1:
            raise UsageError(f"iterations must be 1 or more, not {iterations}.")
        self._exact, self._iterations, self._learn = exact, iterations, learn
        self._markup = Markup((len(self._image), self._image.shape[1]), box, mask)
        self._is_guess = box is None and mask is None
        self._pyramid = Pyramid(self._image, self._markup.box)
        self._result: Solution | None = None
        self._from_strokes: Floats | None = None
        self._strokes: list[Mark] = []
        # The coarse solution before any stroke, and after each.
        self._solutions = [self._solve(models, afresh=True)]

    @property
    def mask(self) -> Mask:
        """bool (H, W): the object."""
        return self._finished().mask

    @property
    def labels(self) -> Pixels:
        """uint8 (H, W): OpenCV's four labels."""
        return relabel(self._markup.labels, self.mask)

    @property
    def energies(self) -> list[float]:
        """The energy after each iteration of the last cut: of the small copy, unless `exact`."""
        return self._finished().energies

    @property
    def models(self) -> Models:
        """The colour models of the last cut."""
        return self._finished().models

    @property
    def probability(self) -> Floats:
        """float32 (H, W): the probability of the object by colour alone; 0 or 1 where sure."""
        open_ = self._markup.labels > FOREGROUND
        probability = (self._markup.labels == FOREGROUND).astype(np.float32)
        probability[open_] = 0.5 + 0.5 * np.tanh(self.models.preference(self._image[open_]) / 2)
        return probability

    @property
    def marked(self) -> Mask:
        """bool (H, W): what the strokes mark, either way."""
        painted = self._markup.painted
        return np.zeros(self.mask.shape, bool) if painted is None else painted <= FOREGROUND

    @property
    def strokes(self) -> list[Mark]:
        """Those that have been added and not undone."""
        return list(self._strokes)

    def add(self, stroke: Mark) -> None:
        """Cut again with one more stroke. One that keeps something outside the box widens it."""
        self._markup.paint(stroke)
        self._follow_markup()
        models = None if self._is_guess else self._solutions[-1].models
        self._solutions.append(self._solve(models, afresh=False))
        self._strokes.append(stroke)

    def undo(self) -> Mark | None:
        """Take back the last stroke, if there is one, and return it."""
        if not self._strokes:
            return None
        undone, _ = self._strokes.pop(), self._solutions.pop()
        self._markup.clear()
        for stroke in self._strokes:
            self._markup.paint(stroke)
        self._follow_markup()
        return undone

    def _follow_markup(self) -> None:
        self._result = self._from_strokes = None
        if self._markup.box != self._pyramid.box:
            self._pyramid = Pyramid(self._image, self._markup.box)

    def _prior(self, labels: Pixels) -> Floats:
        """For the coarse solver, whose `labels` are given."""
        markup = self._markup
        (x, y, across, down), (height, width) = markup.box, markup.labels.shape
        prior = np.zeros(labels.shape, np.float32)
        if markup.is_box:
            cut_off = x == 0, y == 0, x + across == width, y + down == height
            prior += box_prior(len(labels), labels.shape[1], cut_off)
        if (person := self._person_prior()) is not None:
            prior += self._pyramid.coarse_plane(person)
        return prior + self._stroke_prior()

    def _stroke_prior(self) -> Floats | float:
        """For the coarse solver."""
        if self._markup.painted is None:
            return 0
        if self._from_strokes is None:
            solver = self._pyramid.coarse
            painted = self._pyramid.coarse_labels(self._markup.painted)
            image = np.ascontiguousarray(solver.image[solver.inside])
            self._from_strokes = stroke_prior(image, painted == FOREGROUND, painted == BACKGROUND)
        return self._from_strokes

    def _person_prior(self) -> Floats | None:
        """Over the pyramid's crop."""
        if self._person is None:
            return None
        strokes = self._pyramid.full_plane(self._stroke_prior())
        return person_prior(self._person[self._pyramid.crop], strokes)

    def _solve(self, models: Models | None, *, afresh: bool) -> Solution:
        solver, labels = self._pyramid.coarse, self._pyramid.coarse_labels(self._markup.labels)
        labels = solver.with_rim(labels)
        prior = self._prior(labels)
        models = models or solver.start(labels, prior, boxed=not self._is_guess)
        if afresh and self._markup.is_box and self._learn and not self._is_guess:
            return solver.fill_box(labels, prior, models, self._iterations)
        return solver.settle(labels, prior, models, self._iterations, learn=self._learn)

    def _finished(self) -> Solution:
        """The last cut at full size, worked out when it is first asked for."""
        if self._result is None:
            pyramid, solution = self._pyramid, self._solutions[-1]
            labels = pyramid.coarse_labels(self._markup.labels)
            if self._exact:
                fine = self._markup.labels[pyramid.crop][pyramid.exact.inside]
                fine = pyramid.exact.with_rim(np.ascontiguousarray(fine))
                prior = cv2.resize(self._prior(labels), fine.shape[::-1])
                solution = pyramid.exact.settle(
                    fine, prior, solution.models, self._iterations, learn=self._learn
                )
                found = solution.mask
            else:
                found = (
                    _without_islands(solution.mask, labels, pyramid)
                    if self._markup.is_box
                    else solution.mask
                )
                found = pyramid.refine(
                    found, self._markup.labels, solution.models, self._person_prior()
                )
            mask = np.zeros(self._markup.labels.shape, bool)
            mask[pyramid.crop] = is_object(relabel(self._markup.labels[pyramid.crop], found))
            self._result = solution._replace(mask=mask)
        return self._result


def grabcut(
    image: Pixels,
    *,
    box: Sequence[float] | None = None,
    mask: ArrayLike | None = None,
    strokes: Iterable[Mark] = (),
    exact: bool = False,
) -> Mask:
    """bool (H, W): the object in a photo. The arguments are those of `GrabCut`."""
    cut = GrabCut(image, box=box, mask=mask, exact=exact)
    for stroke in strokes:
        cut.add(stroke)
    return cut.mask


def _without_islands(mask: Mask, labels: Pixels, pyramid: Pyramid) -> Mask:
    """A box is drawn around one thing; small separate parts stay only if they are marked."""
    marked = np.zeros_like(mask)
    marked[pyramid.coarse.inside] = labels == FOREGROUND
    areas = cv2.connectedComponentsWithStats(mask.view(np.uint8))[2][1:, cv2.CC_STAT_AREA]
    return drop_specks(mask, _ISLAND * areas.max(initial=0)) | parts_touching(mask, marked)
