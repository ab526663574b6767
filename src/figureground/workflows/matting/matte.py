"""The main job: footage and a plate in, a transparent or recomposed result out."""

import logging
from collections.abc import Callable, Generator
from contextlib import ExitStack, closing
from dataclasses import dataclass

import cv2

from figureground._core.errors import UsageError
from figureground._core.threads import queue_depth, run_ahead, thread_budget
from figureground._core.types import PathLike, Pixels
from figureground.batch.job import JobFiles, as_function
from figureground.files.plates import find_plate
from figureground.files.targets import Target
from figureground.matting import Matte, Matter, MattingModel
from figureground.media import Excerpt, Frame
from figureground.media.formats import TRANSPARENT_SUFFIXES
from figureground.vision import PersonModel
from figureground.workflows.frames.backdrops import Background, backdrop_file, open_backdrop
from figureground.workflows.frames.jobs import VideoJob
from figureground.workflows.frames.transparency import originals_of, within
from figureground.workflows.matting.own_masks import with_masks
from figureground.workflows.matting.preparation import matter_for

Renderer = Callable[[Frame, Matte], Pixels]

_log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class MatteJob(VideoJob):
    """Cut the subject out of a video, a folder of frames or a photo.

    Parameters
    ----------
    source
        A path, or a clip from `figureground.media.open_clip`.
    output
        Its extension picks the format: .webm, .mov, .mkv, .mp4 or .png. If it ends in "/" it is a
        folder, and the result takes the name of `source`.
    plate
        A photo or a clip of the empty scene; by default NAME_back.* beside `source`. With one,
        things that travel are kept as well as people.
    background
        An image or video file, a colour such as "#00b140" or (0, 177, 64), an RGB uint8 array, or
        "blur"; by default transparent.
    alpha_only
        Write the matte alone, in gray.
    only_people
        Drop also what travels, such as cars and pets.
    people, masks
        Your own person model (see `PersonModel`), or your own person masks, one for each frame.
    model, device
        A model file, and the ONNX Runtime provider that runs it; or a model already loaded.
    sound
        Whether to keep the sound; by default all results but masks do.
    start, end
        The part to keep, from the first frame: seconds, or text such as "1:30".
    format
        The extension of a result in a folder.
    fps
        The frame rate of a folder of frames.
    overwrite
        Replace an existing result. An input is never replaced.
    threads
        Cores to use; by default all.
    progress
        Called after each frame with the frames done and the share done, if that is known.

    Returns
    -------
    Report

    Raises
    ------
    TruncatedError
        If `source` ends early or is damaged. The frames that it had are written first.
    FiguregroundError
        For any other bad input or failure to write. No result is left.

    References
    ----------
    S. Sengupta, V. Jayaram, B. Curless, S. Seitz and I. Kemelmacher-Shlizerman, "Background
    Matting: The World is Your Green Screen", CVPR 2020.

    Examples
    --------
    >>> figureground.matte("walk.mp4", "walk.webm", plate="plate.jpg", start="0:02", end=2.2).frames
    5
    """

    plate: PathLike | None = None
    background: Background | None = None
    alpha_only: bool = False
    only_people: bool = False
    people: PathLike | PersonModel | None = None
    masks: PathLike | None = None
    model: PathLike | MattingModel | None = None
    device: str = "cpu"

    name = "matte"
    single_input_options = ("masks",)

    def files(self) -> JobFiles:
        has_background = self.background is not None
        if self.alpha_only and has_background:
            raise UsageError("`alpha_only` writes the matte alone; leave out `background`.")
        usual = ".mkv" if self.alpha_only else ".mp4" if has_background else ".webm"
        target = Target.for_source(self.path, self.output, self.format, usual)
        holds_alpha = target.sequence or target.path.suffix.lower() in TRANSPARENT_SUFFIXES
        if not (holds_alpha or has_background or self.alpha_only):
            raise UsageError(
                f"{target.path}: {target.path.suffix} cannot hold transparency; use "
                f"{', '.join(TRANSPARENT_SUFFIXES)}, or add `background` or `alpha_only`."
            )
        return JobFiles(
            {"output": target},
            source=self.footage,
            plate=find_plate(self.path) if self.plate is None else self.plate,
            background=backdrop_file(self.background),
            masks=self.masks,
            model=self.model,
            people=self.people,
        )

    def write(self, files: JobFiles) -> int:
        excerpt = self.open(threads=max(1, self.cores // 3))
        model = self.model
        if not isinstance(model, MattingModel):
            model = load_model(model, self.device, self.cores)
        people = self.people
        if not isinstance(people, PersonModel):
            # While it runs, the other stages wait for it, so it gets all cores.
            people = PersonModel(people, device=self.device, threads=self.cores)
        matter = matter_for(
            excerpt,
            files.reads.get("plate"),
            self.cores,
            has_masks=bool(self.masks),
            only_people=self.only_people,
            model=model,
            people=people,
        )
        with ExitStack() as stack:
            frames = self._matted(excerpt, matter, self._renderer(excerpt, stack))
            return self.write_frames(files, frames, excerpt, is_mask=self.alpha_only)

    def _renderer(self, excerpt: Excerpt, stack: ExitStack) -> Renderer:
        if self.alpha_only:
            return lambda frame, matte: cv2.extractChannel(matte.rgba, 3)
        if self.background is None:
            return lambda frame, matte: matte.rgba
        backdrop = open_backdrop(self.background, (excerpt.clip.width, excerpt.clip.height), stack)
        return lambda frame, matte: matte.over(backdrop(frame, matte))

    def _matted(self, excerpt: Excerpt, matter: Matter, render: Renderer) -> Generator[Frame]:
        """Decoding and the coarse steps each run on a thread, ahead of the refining."""
        depth = queue_depth(self.cores)
        originals = originals_of(excerpt)
        decoded = run_ahead(with_masks(excerpt, self.masks), depth)
        estimated = run_ahead(
            ((frame, matter.estimate_coarse(frame.pixels, mask)) for frame, mask in decoded), depth
        )
        opacity = None  # the most in any frame so far
        with closing(decoded), closing(estimated), closing(originals):
            for frame, estimate in estimated:
                opacity = max(opacity or 0, estimate.coarse.alpha.max() if estimate.coarse else 0)
                found = Matte(within(matter.refine(estimate).rgba, next(originals)))
                yield frame._replace(pixels=render(frame, found))
        if opacity is not None and opacity <= 0.5:
            _log.warning("%s: nobody was found in it, so the matte is empty.", excerpt.clip.path)


def load_model(path: PathLike | None, device: str, threads: int | None) -> MattingModel:
    """A model whose two networks share the cores with each other, the decoder and the encoder."""
    return MattingModel(path, device=device, threads=max(1, thread_budget(threads) // 3))


matte = as_function(MatteJob, "matte")
