"""An object cut out of a photo."""

import logging
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import cv2
import numpy as np

from figureground._core.errors import InputError, UsageError
from figureground._core.threads import opencv_threads, thread_budget
from figureground._core.types import Mask, PathLike, Pixels
from figureground.batch.job import Job, JobFiles, as_function
from figureground.cutout import GrabCut, person_in_box, soften
from figureground.cutout.strokes import Mark
from figureground.files.targets import Target
from figureground.matting import Matte, Matter, MattingModel
from figureground.media import Frame, read_image, write_image
from figureground.media.images import JPEG_SUFFIXES, on_black
from figureground.vision import PersonModel
from figureground.workflows.frames.backdrops import Background, backdrop_file, open_backdrop
from figureground.workflows.frames.transparency import within

_log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class CutJob(Job):
    """Cut an object out of a photo, into a .png, a .webp or, with a background, a .jpg.

    With neither `box` nor `strokes`, the people in the photo are cut out.

    Parameters
    ----------
    box
        (x, y, w, h) around the object. It takes the place of a box in `strokes`. If it is
        around people, the person network guides the cut.
    strokes
        A JSON file as the studio saves it, or a painted image.
    soft
        Give the outline soft alpha, and the object's own colour.
    exact
        Solve at full resolution throughout; see `figureground.cutout.GrabCut`.
    format
        The extension of a result in a folder: "png", "webp" or "jpg".
    source, output, background, alpha_only, overwrite, threads, progress
        As for `matte`.

    Returns
    -------
    Report

    References
    ----------
    C. Rother, V. Kolmogorov and A. Blake, "GrabCut: Interactive Foreground Extraction using
    Iterated Graph Cuts", SIGGRAPH 2004.

    Examples
    --------
    >>> figureground.cut("photo.png", "cut.png", box=(380, 40, 200, 490)).output.name
    'cut.png'
    """

    box: Sequence[float] | None = None
    strokes: PathLike | None = None
    soft: bool = False
    background: Background | None = None
    alpha_only: bool = False
    exact: bool = False
    format: str | None = None

    name = "cut"
    takes_photos = True

    def files(self) -> JobFiles:
        has_background = self.background is not None
        if self.alpha_only and has_background:
            raise UsageError("`alpha_only` writes the mask alone; leave out `background`.")
        target = Target.file(self.path, self.output, [".png", ".webp", *JPEG_SUFFIXES], self.format)
        if target.path.suffix.lower() in JPEG_SUFFIXES and not (has_background or self.alpha_only):
            raise UsageError(
                f"{target.path}: JPEG cannot hold transparency; use .png or `background`."
            )
        return JobFiles(
            {"output": target},
            source=self.source,
            strokes=self.strokes,
            background=backdrop_file(self.background),
        )

    def write(self, files: JobFiles) -> int:
        with opencv_threads(self.cores):
            rgba = read_image(self.source, alpha=True)
            is_marked = self.box is not None or self.strokes is not None
            found = (self._marked_object if is_marked else self._people)(on_black(rgba))
            write_image(files.output, present(rgba, found, self.background, self.alpha_only))
        return 1

    def _marked_object(self, photo: Pixels) -> Pixels:
        box = self.box
        strokes: list[Mark] = []
        if self.strokes:
            from figureground.files.strokes import read_strokes  # pydantic is slow to load

            drawn_box, strokes = read_strokes(Path(self.strokes), photo)
            box = drawn_box if box is None else box
        grab = start_cut(photo, box, self.exact, self.cores)
        for stroke in strokes:
            grab.add(stroke)
        if not grab.mask.any():
            _log.warning(
                "%s: nothing stands out from its background; add a stroke to keep.", self.path
            )
        return cut_out(photo, grab, self.soft)

    def _people(self, photo: Pixels) -> Pixels:
        matter = Matter(
            model=MattingModel(threads=self.cores), people=PersonModel(threads=self.cores)
        )
        rgba = matter.matte(photo).rgba
        mask = rgba[..., 3] > 127
        if not mask.any():
            raise InputError(f"{self.path}: no person was found in it; mark the object with `box`.")
        return rgba if self.soft else _masked(photo, mask)


def start_cut(
    photo: Pixels, box: Sequence[float] | None, exact: bool = False, threads: int | None = None
) -> GrabCut:
    """A cut that the person network guides, if the box is around people."""
    if box is None:
        return GrabCut(photo, exact=exact)
    person = person_in_box(photo, box, PersonModel(threads=thread_budget(threads)))
    return GrabCut(photo, box=box, exact=exact, person=person)


def cut_out(photo: Pixels, grab: GrabCut, soft: bool) -> Pixels:
    """RGBA of what `grab` has found."""
    return soften(photo, grab.mask, sure=grab.marked) if soft else _masked(photo, grab.mask)


def present(
    original: Pixels, found: Pixels, background: Background | None, alpha_only: bool
) -> Pixels:
    """The picture to write for the RGBA `found` in the RGBA photo `original`."""
    found = within(found, original)
    if alpha_only:
        return cv2.extractChannel(found, 3)
    if background is None:
        return found
    frame = Frame(on_black(original), Fraction(0), Fraction(1))
    matte = Matte(found)
    with ExitStack() as stack:
        backdrop = open_backdrop(background, (found.shape[1], len(found)), stack)
        return matte.over(backdrop(frame, matte))


def _masked(photo: Pixels, mask: Mask) -> Pixels:
    # What is cut away must not stay in the file, hidden under its alpha.
    return cv2.copyTo(cv2.cvtColor(photo, cv2.COLOR_RGB2RGBA), mask.view(np.uint8))


cut = as_function(CutJob, "cut")
