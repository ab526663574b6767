"""Editing a clip."""

from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from figureground._core.types import Pixels
from figureground.matting import CoarseFrame, MattingModel
from figureground.media import Clip, Excerpt, Frame, open_clip
from figureground.media.images import on_black
from figureground.studio.documents import Document
from figureground.studio.editor import Editor, Pin, Preview, View
from figureground.studio.messages import warnings_about
from figureground.studio.playhead import Loop, Playhead, time_of
from figureground.studio.regions import Regions, Stills
from figureground.studio.settings import Place, Settings
from figureground.studio.subjects import Subjects
from figureground.vision import PersonModel
from figureground.workflows.cut import is_empty
from figureground.workflows.frames.backdrops import Background
from figureground.workflows.frames.finish import Finish, Matted
from figureground.workflows.frames.transparency import opacity_of, within
from figureground.workflows.matting.choosing import only_chosen
from figureground.workflows.matting.matte import MatteJob
from figureground.workflows.matting.preparation import matter_for

_DRAFT_PIXELS = 320 * 192  # what the person network is shown for a draft, in a single run
_NOTHING = "Nothing is kept in this frame."


class _Estimate(NamedTuple):
    """The last frame that was matted."""

    coarse: CoarseFrame
    time: float
    next_time: float | None
    is_draft: bool


class ClipEditor(Editor):
    """Takes the steps of `MatteJob` for one frame at a time."""

    def __init__(self, document: Document, threads: int) -> None:
        super().__init__(document, threads)
        self._seconds = document.read().seconds
        self._clip = self._open(threads)
        self._playhead = Playhead(self._clip, alpha=self._clip.has_alpha)
        self._model = MattingModel(threads=threads)
        self._people = PersonModel(threads=threads)
        self._subjects = Subjects(self._clip, self._people)
        self._prepared: tuple[Path | None, bool, float, float | None] | None = None
        self._last: _Estimate | None = None
        self._regions: Regions | None = None
        self._backdrop: Loop | None = None

    def preview(self, settings: Settings, view: View) -> Preview:
        shown = self._playhead.go_to(view.time)
        time = time_of(shown)
        upcoming = self._playhead.upcoming
        preview = Preview(shown.pixels, time=time, next_time=upcoming and time_of(upcoming))
        if view.layer == "original":
            return preview
        original = shown.pixels if self._clip.has_alpha else None
        frame = shown if original is None else shown._replace(pixels=on_black(original))
        chosen = self._subjects.in_frame(settings, time) if settings.subjects else None
        self._prepare(settings)
        follows = self._last is not None and self._last.next_time == time
        estimate = self._estimate(frame, preview.next_time, view.draft)
        coarse = only_chosen(estimate.coarse, *chosen) if chosen else estimate.coarse
        rgba = self._matter.refine(coarse).rgba
        warnings = list(self._warnings)
        if settings.regions:
            regions = self._painted(settings)
            warnings += regions.stills.warnings
            rgba = regions.apply(frame.pixels, rgba, follows=follows)
        matted = Matted(frame, within(rgba, original), opacity_of(original))
        pins = []
        if chosen:
            id_map, ids = chosen
            pins = [Pin(*middle, person in ids) for person, middle in id_map.middles().items()]
        return preview._replace(
            pixels=self._finished(settings, matted),
            pins=pins,
            warnings=warnings + [_NOTHING] * is_empty(rgba),
            is_draft=estimate.is_draft,
        )

    def toggle_person(self, settings: Settings, place: Place) -> Settings:
        settings.subjects = self._subjects.toggled(settings, place)
        return settings

    def job(self, settings: Settings, output: Path) -> MatteJob:
        places = self._subjects.in_trimmed_part(settings)
        stills = self._painted(settings).stills if settings.regions else Stills([], [], [])
        return MatteJob(
            self._open(max(1, self.threads // 3)),
            output,
            plate=self._plate(settings),
            only_people=settings.only_people,
            background=self.background(settings),
            alpha_only=settings.background == "mask",
            subject=tuple(f"{place.x},{place.y}@{place.time}" for place in places),
            keep=tuple(stills.keep),
            drop=tuple(stills.drop),
            choke=settings.choke,
            feather=settings.feather,
            start=settings.start,
            end=settings.end,
        )

    def close(self) -> None:
        self._playhead.close()
        self._subjects.close()
        if self._backdrop:
            self._backdrop.close()

    def _open(self, threads: int) -> Clip:
        clip = open_clip(self.document.source, threads=threads)
        clip.duration = self._seconds  # the file may state none, or that of its sound
        return clip

    def _plate(self, settings: Settings) -> Path | None:
        return self.document.file(settings.plate.key) if settings.plate else None

    def _prepare(self, settings: Settings) -> None:
        plate = self._plate(settings)
        wanted = plate, settings.only_people, settings.start, settings.end
        if wanted == self._prepared:
            return
        with warnings_about(self.document) as warnings:
            self._matter = matter_for(
                Excerpt(self._clip, settings.start, settings.end),
                plate,
                self.threads,
                only_people=settings.only_people,
                model=self._model,
                people=self._people,
            )
        self._warnings = warnings
        self._prepared = wanted
        self._last = None

    def _estimate(self, frame: Frame, next_time: float | None, may_draft: bool) -> _Estimate:
        time = time_of(frame)
        last = self._last
        if last and last.time == time and (may_draft or not last.is_draft):
            return last
        # Frames that come in order are matted as in the export, each with the help of the last.
        follows = last is not None and last.next_time == time and not last.is_draft
        if not follows:
            self._matter.lock_on(frame.pixels)
        is_draft = may_draft and not follows
        person = self._people.probability(frame.pixels, pixels=_DRAFT_PIXELS) if is_draft else None
        coarse = self._matter.estimate_coarse(frame.pixels, person)
        self._last = _Estimate(coarse, time, next_time, is_draft)
        return self._last

    def _painted(self, settings: Settings) -> Regions:
        if self._regions is None or self._regions.start != settings.start:
            self._regions = Regions(self.document, self._clip, settings.start)
        self._regions.paint(settings.regions)
        return self._regions

    def _backdrop_at(self, path: Path, time: float) -> Pixels:
        if self._backdrop and self._backdrop.path != path:
            self._backdrop.close()
            self._backdrop = None
        self._backdrop = self._backdrop or Loop(path)
        return self._backdrop.at(time)

    def _finished(self, settings: Settings, matted: Matted) -> Pixels:
        background: Background | None = self.background(settings)
        if isinstance(background, Path):
            background = self._backdrop_at(background, float(matted.frame.time) - settings.start)
        finish = Finish(
            choke=settings.choke,
            feather=settings.feather,
            background=background,
            alpha_only=settings.background == "mask",
        )
        whole = 0, 0, self._clip.width, self._clip.height
        with ExitStack() as stack:
            return finish.renderer(self._clip, whole, stack)(matted)
