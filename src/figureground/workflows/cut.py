"""An object cut out of a photo."""

import logging
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import cv2

from figureground._core.errors import InputError, UsageError
from figureground._core.threads import opencv_threads
from figureground._core.types import PathLike, Pixels
from figureground.batch.job import Job, JobFiles, as_function
from figureground.cutout.drawing import Drawing
from figureground.files.targets import Target
from figureground.matting import Matte
from figureground.media import Frame, read_image, write_image
from figureground.media.images import JPEG_SUFFIXES, on_black
from figureground.workflows.drawn_cut import DrawnCut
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
        with opencv_threads(self.cores), ExitStack() as stack:
            original = read_image(self.source, alpha=True)
            present = presenter(original, self.background, self.alpha_only, stack)
            write_image(files.output, present(self._cut_out(on_black(original))))
        return 1

    def _cut_out(self, photo: Pixels) -> Pixels:
        drawn = DrawnCut(photo, self.cores, exact=self.exact)
        rgba = drawn.rgba(self._drawing(photo), soft=self.soft)
        if is_empty(rgba):
            if self.box is None and self.strokes is None:
                raise InputError(
                    f"{self.path}: no person was found in it; mark the object with `box`."
                )
            _log.warning(
                "%s: nothing stands out from its background; add a stroke to keep.", self.path
            )
        return rgba

    def _drawing(self, photo: Pixels) -> Drawing:
        if self.strokes is None:
            return Drawing(people="all") if self.box is None else Drawing(self.box)
        from figureground.files.strokes import read_strokes  # pydantic is slow to load

        drawing = read_strokes(Path(self.strokes), photo)
        return drawing if self.box is None else drawing._replace(box=self.box)


def is_empty(rgba: Pixels) -> bool:
    """Whether nothing in a cut-out is more than half opaque."""
    return bool(cv2.extractChannel(rgba, 3).max() <= 127)


def presenter(
    original: Pixels, background: Background | None, alpha_only: bool, stack: ExitStack
) -> Callable[[Pixels], Pixels]:
    """What makes the picture to write for a cut-out of the RGBA photo `original`."""
    if alpha_only:
        return lambda found: cv2.extractChannel(within(found, original), 3)
    if background is None:
        return lambda found: within(found, original)
    frame = Frame(on_black(original), Fraction(0), Fraction(1))
    backdrop = open_backdrop(background, (original.shape[1], len(original)), stack)

    def composited(found: Pixels) -> Pixels:
        matte = Matte(within(found, original))
        return matte.over(backdrop(frame, matte))

    return composited


cut = as_function(CutJob, "cut")
