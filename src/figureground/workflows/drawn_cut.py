"""What a drawing keeps of a photo: its people, a boxed object, and corrections to both."""

from collections.abc import Sequence
from functools import cached_property

import cv2
import numpy as np

from figureground._core.errors import UsageError
from figureground._core.types import Mask, Pixels
from figureground.cutout import GrabCut, person_in_box, soften
from figureground.cutout.corrections import Retouched
from figureground.cutout.drawing import Drawing
from figureground.cutout.strokes import Mark
from figureground.matting import CoarseFrame, Matter, MattingModel
from figureground.vision import PersonModel
from figureground.vision.people.identities import people_of_photo
from figureground.workflows.frames.id_maps import IdMap
from figureground.workflows.matting.choosing import only_chosen


class DrawnCut:
    """Cuts one photo by a drawing that may change, and works out again only what it must."""

    def __init__(self, photo: Pixels, threads: int, *, exact: bool = False) -> None:
        self._photo = photo
        self._threads = threads
        self._exact = exact
        self._uncorrected: tuple[Drawing, bool] | None = None

    @cached_property
    def people(self) -> IdMap:
        """Those whom a drawing can choose among."""
        return IdMap.of_people(people_of_photo(self._person_model, self._photo), self._photo.shape)

    def rgba(self, drawing: Drawing, *, soft: bool) -> Pixels:
        """The cut-out, which holds until the next call."""
        uncorrected = drawing._replace(corrections=()), soft
        if uncorrected != self._uncorrected:
            self._retouched = Retouched(self._photo, self._found(drawing, soft), soft=soft)
            self._uncorrected = uncorrected
        return self._retouched.under(drawing.corrections)

    def _found(self, drawing: Drawing, soft: bool) -> Pixels:
        rgba = np.zeros((*self._photo.shape[:2], 4), np.uint8)
        if drawing.people:
            rgba = self._people(None if drawing.people == "all" else drawing.people, soft)
        if drawing.marks_object:
            thing = self._object(drawing.box, drawing.strokes, soft)
            rgba = cv2.copyTo(thing, (thing[..., 3] > rgba[..., 3]).view(np.uint8), rgba)
        return rgba

    def _people(self, points: Sequence[tuple[float, float]] | None, soft: bool) -> Pixels:
        matter, estimate = self._estimate
        if points is not None:
            estimate = only_chosen(estimate, self.people, {self._id_at(*one) for one in points})
        rgba = matter.refine(estimate).rgba
        return rgba if soft else self._masked(rgba[..., 3] > 127)

    def _id_at(self, x: float, y: float) -> int:
        if id := self.people.id_at(x, y):
            return id
        raise UsageError(f"the strokes keep a person at {x:g},{y:g}, but nobody is there.")

    def _object(self, box: Sequence[float] | None, strokes: Sequence[Mark], soft: bool) -> Pixels:
        person = None if box is None else person_in_box(self._photo, box, self._person_model)
        grab = GrabCut(self._photo, box=box, exact=self._exact, person=person)
        for stroke in strokes:
            grab.add(stroke)
        return soften(self._photo, grab.mask, sure=grab.marked) if soft else self._masked(grab.mask)

    def _masked(self, mask: Mask) -> Pixels:
        # What is cut away must not stay in the file, hidden under its alpha.
        return cv2.copyTo(cv2.cvtColor(self._photo, cv2.COLOR_RGB2RGBA), mask.view(np.uint8))

    @cached_property
    def _person_model(self) -> PersonModel:
        return PersonModel(threads=self._threads)

    @cached_property
    def _estimate(self) -> tuple[Matter, CoarseFrame]:
        matter = Matter(model=MattingModel(threads=self._threads), people=self._person_model)
        return matter, matter.estimate_coarse(self._photo)
