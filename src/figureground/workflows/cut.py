"""An object cut out of a photo."""

import logging
import time
from collections.abc import Sequence
from contextlib import ExitStack
from fractions import Fraction
from pathlib import Path

import cv2
import numpy as np

from figureground._core.errors import InputError, UsageError
from figureground._core.threads import opencv_threads, thread_budget
from figureground._core.types import Mask, PathLike, Pixels
from figureground.batch.job import Files, Job
from figureground.cutout import GrabCut, person_in_box, soften
from figureground.files.strokes import Drawing, read_strokes
from figureground.files.targets import Target
from figureground.matting import Matte, Matter, MattingModel
from figureground.media import Frame, read_image, write_image
from figureground.media.images import JPEG_SUFFIXES, on_black
from figureground.vision import PersonModel
from figureground.workflows.frames.backdrops import backdrop_file, open_backdrop
from figureground.workflows.frames.transparency import within
from figureground.workflows.frames.writing import Report

_log = logging.getLogger(__name__)


def cut(
    source: PathLike,
    output: PathLike,
    *,
    box: Sequence[float] | None = None,
    strokes: PathLike | None = None,
    soft: bool = False,
    background: PathLike | None = None,
    alpha_only: bool = False,
    exact: bool = False,
    overwrite: bool = False,
    threads: int | None = None,
) -> Report:
    """Cut an object out of a photo, into a .png or, with a background, a .jpg.

    With neither `box` nor `strokes`, the people in the photo are cut out. The options not listed
    here are those of `figureground.matte`.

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
    """
    began, source, threads = time.perf_counter(), Path(source), thread_budget(threads)
    files = _files(
        source, output=output, strokes=strokes, background=background, alpha_only=alpha_only
    )
    files.check(overwrite)
    target = files.results["output"]
    with opencv_threads(threads):
        rgba = read_image(source, alpha=True)
        photo = on_black(rgba)
        if box is None and strokes is None:
            found = _people(photo, soft, source, threads)
        else:
            drawing = read_strokes(Path(strokes), photo) if strokes else Drawing(None, [])
            grab = start_cut(photo, drawing.box if box is None else box, exact, threads)
            for stroke in drawing.strokes:
                grab.add(stroke)
            if not grab.mask.any():
                _log.warning(
                    "%s: nothing stands out from its background; add a stroke to keep.", source
                )
            found = cut_out(photo, grab, soft)
        write_image(target.path, present(rgba, found, background, alpha_only))
    return Report(target.path, 1, time.perf_counter() - began)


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
    original: Pixels, found: Pixels, background: PathLike | None, alpha_only: bool
) -> Pixels:
    """The picture to write for the RGBA `found` in the RGBA photo `original`."""
    found = within(found, original)
    if alpha_only:
        return cv2.extractChannel(found, 3)
    if background is None:
        return found
    frame, matte = (
        Frame(on_black(original), Fraction(0), Fraction(1)),
        Matte(found),
    )
    with ExitStack() as stack:
        return matte.over(
            open_backdrop(background, (found.shape[1], len(found)), stack)(frame, matte)
        )


def _masked(photo: Pixels, mask: Mask) -> Pixels:
    # What is cut away must not stay in the file, hidden under its alpha.
    return cv2.copyTo(cv2.cvtColor(photo, cv2.COLOR_RGB2RGBA), mask.view(np.uint8))


def _people(photo: Pixels, soft: bool, source: Path, threads: int) -> Pixels:
    matter = Matter(model=MattingModel(threads=threads), people=PersonModel(threads=threads))
    rgba = matter.matte(photo).rgba
    if rgba[..., 3].max() < 128:
        raise InputError(
            f"{source}: no person was found in it; mark the object with --box X,Y,W,H."
        )
    return rgba if soft else _masked(photo, rgba[..., 3] > 127)


def _files(
    source: Path,
    *,
    output: PathLike,
    background: PathLike | None,
    alpha_only: bool,
    **others: object,
) -> Files:
    if alpha_only and background is not None:
        raise UsageError("--alpha-only writes the mask alone; leave out --background.")
    target = Target.file(source, output, [".png", *JPEG_SUFFIXES])
    if target.path.suffix.lower() != ".png" and background is None and not alpha_only:
        raise UsageError(f"{target.path}: JPEG cannot hold transparency; use .png or --background.")
    behind = None if background is None else backdrop_file(background)
    return Files({"output": target}, source=source, strokes=others["strokes"], background=behind)


JOB = Job(cut, _files, takes_photos=True)
