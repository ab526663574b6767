"""GrabCut (Rother, Kolmogorov and Blake, SIGGRAPH 2004)."""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np
from numpy.typing import ArrayLike

from figureground._core.checks import as_frame
from figureground._core.errors import UsageError
from figureground._core.types import Floats, Mask, Pixels
from figureground.cutout.labels import BACKGROUND, FOREGROUND, is_object, relabel
from figureground.cutout.markup import Markup
from figureground.cutout.mixtures import ColourModels
from figureground.cutout.priors import box_prior, person_prior, stroke_prior
from figureground.cutout.pyramid import Pyramid
from figureground.cutout.solver import Solution
from figureground.cutout.strokes import Mark
from figureground.vision.shapes import drop_specks, parts_touching

_LEAST_PART_AREA = 0.1  # of the largest part's area; chosen by hand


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
        The most that a cut may take; it ends sooner when the labels converge.
    models, learn
        Colour models to start from, and whether to fit them further.
    person
        float32 (H, W): the probability of a person, from `person_in_box`. It outweighs the colours,
        so hair and clothes that match the background stay.

    References
    ----------
    C. Rother, V. Kolmogorov and A. Blake, "GrabCut: Interactive Foreground Extraction using
    Iterated Graph Cuts", SIGGRAPH 2004. docs/cutting.md lists our departures.

    Examples
    --------
    >>> cut = GrabCut(read_image("photo.png"), box=(380, 100, 220, 430))
    >>> cut.add(Stroke([(390, 110), (400, 130)], keep=False))
    >>> print(cut.mask[110, 390])
    False
    """

    def __init__(
        self,
        image: Pixels,
        *,
        box: Sequence[float] | None = None,
        mask: ArrayLike | None = None,
        exact: bool = False,
        iterations: int = 10,
        models: ColourModels | None = None,
        learn: bool = True,
        person: Floats | None = None,
    ) -> None:
        self._image = as_frame(image, "image")
        height, width = self._image.shape[:2]
        if person is not None:
            person = np.asarray(person, np.float32)
            if person.shape != (height, width) or not 0 <= person.min() <= person.max() <= 1:
                raise UsageError(
                    f"`person` must be probabilities in 0..1, of shape {height, width}."
                )
        if iterations < 1:
            raise UsageError(f"`iterations` must be 1 or more, not {iterations}.")
        self._person = person
        self._exact = exact
        self._iterations = iterations
        self._learn = learn
        self._markup = Markup((height, width), box, mask)
        self._has_no_box = box is None and mask is None
        self._pyramid = Pyramid(self._image, self._markup.box)
        self._result: Solution | None = None
        self._from_strokes: Floats | None = None
        self._strokes: list[Mark] = []
        # The coarse solution before any stroke, and after each.
        self._solutions = [self._solve(models, is_first=True)]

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
    def models(self) -> ColourModels:
        """The colour models of the last cut."""
        return self._finished().models

    @property
    def probability(self) -> Floats:
        """float32 (H, W): the probability of the object by colour alone; 0 or 1 where sure."""
        unknown = self._markup.labels > FOREGROUND
        probability = (self._markup.labels == FOREGROUND).astype(np.float32)
        probability[unknown] = 0.5 + 0.5 * np.tanh(self.models.log_odds(self._image[unknown]) / 2)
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
        if not isinstance(stroke, Mark):
            raise UsageError(f"a stroke is a Stroke or a Patch, not a {type(stroke).__name__}.")
        self._markup.paint(stroke)
        self._follow_markup()
        models = None if self._has_no_box else self._solutions[-1].models
        self._solutions.append(self._solve(models, is_first=False))
        self._strokes.append(stroke)

    def undo(self) -> Mark | None:
        """Take back the last stroke, if there is one, and return it."""
        if not self._strokes:
            return None
        undone = self._strokes.pop()
        self._solutions.pop()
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
        x, y, across, down = markup.box
        height, width = markup.labels.shape
        prior = np.zeros(labels.shape, np.float32)
        if markup.is_box:
            at_border = x == 0, y == 0, x + across == width, y + down == height
            prior += box_prior(len(labels), labels.shape[1], at_border)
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

    def _solve(self, models: ColourModels | None, *, is_first: bool) -> Solution:
        solver = self._pyramid.coarse
        labels = solver.with_rim(self._pyramid.coarse_labels(self._markup.labels))
        prior = self._prior(labels)
        models = models or solver.start(labels, prior, boxed=not self._has_no_box)
        if is_first and self._markup.is_box and self._learn and not self._has_no_box:
            return solver.fill_box(labels, prior, models, self._iterations)
        return solver.iterate(labels, prior, models, self._iterations, self._learn)

    def _finished(self) -> Solution:
        """The last cut at full size, worked out when it is first asked for."""
        if self._result is not None:
            return self._result
        pyramid = self._pyramid
        solution = self._solutions[-1]
        labels = self._markup.labels
        coarse_labels = pyramid.coarse_labels(labels)
        if self._exact:
            solver = pyramid.exact
            fine = solver.with_rim(np.ascontiguousarray(labels[pyramid.crop][solver.inside]))
            prior = cv2.resize(self._prior(coarse_labels), fine.shape[::-1])
            solution = solver.iterate(fine, prior, solution.models, self._iterations, self._learn)
            found = solution.mask
        else:
            found = solution.mask
            if self._markup.is_box:
                found = _without_islands(found, coarse_labels, pyramid)
            found = pyramid.refine(found, labels, solution.models, self._person_prior())
        mask = np.zeros(labels.shape, bool)
        mask[pyramid.crop] = is_object(relabel(labels[pyramid.crop], found))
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
    """Cut an object out of a photo in one call.

    Parameters
    ----------
    image, box, mask, exact
        As for `GrabCut`, which also cites the paper.
    strokes
        `Stroke`s and `Patch`es that correct the cut, in order.

    Returns
    -------
    bool (H, W)
        True on the object.

    Examples
    --------
    >>> grabcut(read_image("photo.png"), box=(380, 100, 220, 430)).shape
    (540, 960)
    """
    cut = GrabCut(image, box=box, mask=mask, exact=exact)
    for stroke in strokes:
        cut.add(stroke)
    return cut.mask


def _without_islands(mask: Mask, labels: Pixels, pyramid: Pyramid) -> Mask:
    """A box is drawn around one thing; small separate parts stay only if they are marked."""
    marked = np.zeros_like(mask)
    marked[pyramid.coarse.inside] = labels == FOREGROUND
    areas = cv2.connectedComponentsWithStats(mask.view(np.uint8))[2][1:, cv2.CC_STAT_AREA]
    return drop_specks(mask, _LEAST_PART_AREA * areas.max(initial=0)) | parts_touching(mask, marked)
