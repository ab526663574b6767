"""Editing a photo."""

from contextlib import ExitStack
from functools import cached_property
from pathlib import Path

from figureground.media import read_image
from figureground.media.images import on_black
from figureground.studio.documents import Document
from figureground.studio.editor import Editor, Pin, Preview, View
from figureground.studio.messages import Refusal
from figureground.studio.settings import Place, Settings
from figureground.workflows.cut import CutJob, is_empty, presenter
from figureground.workflows.drawn_cut import DrawnCut

_NOBODY = "Nobody was found in this photo. Drag a box around what you want to keep."
_NOTHING = "Nothing is kept. Click a person, draw a new box, or paint with “Keep”."


class PhotoEditor(Editor):
    def __init__(self, document: Document, threads: int) -> None:
        super().__init__(document, threads)
        self._original = read_image(document.source, alpha=True)
        self._cut = DrawnCut(on_black(self._original), threads)
        self._backdrop_files = ExitStack()
        self._presented: tuple[str | Path | None, bool] | None = None

    def preview(self, settings: Settings, view: View) -> Preview:
        if view.layer == "original":
            return Preview(self._original)
        height, width = self._original.shape[:2]
        drawing = settings.drawing.drawing(width, height)
        rgba = self._cut.rgba(drawing, soft=settings.soft)
        presented = self.background(settings), settings.background == "mask"
        if presented != self._presented:
            self.close()
            self._present = presenter(self._original, *presented, self._backdrop_files)
            self._presented = presented
        kept = self._kept(settings)
        pins = [Pin(*middle, person in kept) for person, middle in self._middles.items()]
        emptiness = _NOTHING if pins or drawing.marks_object else _NOBODY
        return Preview(self._present(rgba), pins, [emptiness] if is_empty(rgba) else [])

    def toggle_person(self, settings: Settings, place: Place) -> Settings:
        person = self._cut.people.id_at(place.x, place.y)
        if person is None:
            raise Refusal("Nobody is there. Click on a person, or use “Box” for other things.")
        kept = self._kept(settings) ^ {person}
        points = [self._middles[one] for one in sorted(kept)]
        settings.drawing.people = "all" if len(kept) == len(self._middles) else [*points]
        return settings

    def job(self, settings: Settings, output: Path) -> CutJob:
        source = self.document.source
        drawing = settings.drawing
        is_marked = drawing.box or drawing.strokes or drawing.corrections or drawing.people != "all"
        strokes = None
        if is_marked:
            text = drawing.model_dump_json(exclude_none=True)
            strokes = self.document.attach_made(f"{source.stem}.strokes.json", text.encode())
        elif not self._middles:
            raise Refusal(_NOBODY)
        return CutJob(
            source,
            output,
            strokes=strokes,
            soft=settings.soft,
            background=self.background(settings),
            alpha_only=settings.background == "mask",
        )

    def close(self) -> None:
        self._backdrop_files.close()
        self._presented = None

    @cached_property
    def _middles(self) -> dict[int, tuple[int, int]]:
        """A point on each person, by id."""
        return self._cut.people.middles()

    def _kept(self, settings: Settings) -> set[int]:
        points = settings.drawing.people
        if points == "all":
            return set(self._middles)
        return {person for x, y in points or [] if (person := self._cut.people.id_at(x, y))}
