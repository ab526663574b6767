"""The main job: footage and a plate in, a transparent or recomposed result out."""

import logging
from collections.abc import Generator
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from tempfile import gettempdir

from figureground._core.errors import UsageError
from figureground._core.threads import queue_depth, run_ahead, thread_budget
from figureground._core.types import Box, PathLike, Progress
from figureground.batch.job import JobFiles, as_function
from figureground.files.plates import find_plate
from figureground.files.targets import Target, names_folder
from figureground.matting import Matter, MattingModel
from figureground.media import Excerpt
from figureground.media.excerpt import share_done
from figureground.media.formats import ANIMATION_SUFFIXES, PIPE, TRANSPARENT_SUFFIXES
from figureground.media.rates import Rate, as_rate
from figureground.media.stream_clip import StreamClip
from figureground.media.video_writer import stream_format
from figureground.vision import PersonModel
from figureground.workflows.frames.backdrops import Background, backdrop_file
from figureground.workflows.frames.cropping import Extent, Spool
from figureground.workflows.frames.finish import Finish, Matted
from figureground.workflows.frames.jobs import VideoJob
from figureground.workflows.frames.transparency import opacity_of, originals_of, within
from figureground.workflows.matting.live import live_matter
from figureground.workflows.matting.own_masks import with_masks
from figureground.workflows.matting.preparation import matter_for

_FIRST_PASS = 0.7  # about the share of a cropped job's time that passes before it writes

_log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class MatteJob(VideoJob):
    """Cut the subject out of a video, a folder of frames or a photo.

    Parameters
    ----------
    source
        A path, a clip from `figureground.media.open_clip`, or "-" for standard input.
    output
        Its extension picks the format: .webm, .mov, .mkv, .mp4, .png, .webp, .apng, .gif or, for
        a photo, .jpg. If it ends in "/" it is a folder, and the result takes the name of `source`.
        "-" is standard output.
    plate
        A photo or a clip of the empty scene; by default NAME_back.* beside `source`. With one,
        things that travel are kept as well as people.
    background
        An image or video file, a colour such as "#00b140" or (0, 177, 64), an RGB uint8 array, or
        "blur"; by default transparent.
    alpha_only
        Write the matte alone, in gray.
    choke, feather
        Move the outline inward by so many of the source's pixels, or outward if negative; then
        let it fade over so many to each side.
    blur
        Keep the background, under a blur with a standard deviation of so many such pixels.
    crop
        Keep only the box that the subject ever covers.
    height
        Scale the result, after any crop, to so many rows.
    rate
        A constant frame rate, such as 25, 29.97 or "30000/1001"; by default each frame keeps its
        own time.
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
        The extension of a result in a folder; on standard output "nut", "mkv" or "webm".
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
    6
    """

    plate: PathLike | None = None
    background: Background | None = None
    alpha_only: bool = False
    choke: float = 0
    feather: float = 0
    blur: float | None = None
    crop: bool = False
    height: int | None = None
    rate: Rate | None = None
    only_people: bool = False
    people: PathLike | PersonModel | None = None
    masks: PathLike | None = None
    model: PathLike | MattingModel | None = None
    device: str = "cpu"

    name = "matte"
    single_input_options = ("masks",)

    @property
    def reads_pipe(self) -> bool:
        return str(self.source) == PIPE

    def files(self) -> JobFiles:
        finish = self._finish()
        self._rate()
        plate = self.plate
        if self.reads_pipe:
            self._check_piped_source()
        elif plate is None:
            plate = find_plate(self.path)
        if self.writes_pipe:
            stream_format(self.format)
        return JobFiles(
            {"output": None if self.writes_pipe else self._target(finish)},
            source=None if self.reads_pipe else self.footage,
            plate=plate,
            background=backdrop_file(self.background),
            masks=self.masks,
            model=self.model,
            people=self.people,
        )

    def write(self, files: JobFiles) -> int:
        finish = self._finish()
        with ExitStack() as stack:
            excerpt = self._open(stack)
            clip = excerpt.clip
            box = 0, 0, clip.width, clip.height
            render = finish.renderer(clip, box, stack)  # a bad background fails before any work
            mattes = self._matted(excerpt, self._matter(excerpt, files.reads.get("plate")))
            job = self
            if self.crop:
                folder = Path(gettempdir()) if self.writes_pipe else files.output.parent
                spool = stack.enter_context(closing(Spool(folder)))
                box = self._survey(mattes, excerpt, finish, spool)
                render = finish.renderer(clip, box, stack)
                mattes = run_ahead(spool.replay(excerpt), queue_depth(self.cores))
                job = replace(self, progress=_second_pass(self.progress, spool.count))
            stack.enter_context(closing(mattes))
            frames = (matted.frame._replace(pixels=render(matted)) for matted in mattes)
            return job.deliver(files, frames, excerpt, is_mask=self.alpha_only, rate=self._rate())

    def _finish(self) -> Finish:
        return Finish(
            choke=self.choke,
            feather=self.feather,
            blur=self.blur,
            height=self.height,
            background=self.background,
            alpha_only=self.alpha_only,
        )

    def _rate(self) -> Fraction | None:
        return None if self.rate is None else as_rate(self.rate)

    def _check_piped_source(self) -> None:
        if self.crop:
            raise UsageError(f"{PIPE}: `crop` reads the footage twice; save it to a file first.")
        if names_folder(self.output):
            raise UsageError(f"{self.output}: a pipe has no name to hand on; name a file.")

    def _target(self, finish: Finish) -> Target:
        usual = ".mkv" if self.alpha_only else ".mp4" if finish.has_background else ".webm"
        target = Target.for_source(self.path, self.output, self.format, usual)
        suffix = ".png" if target.sequence else target.path.suffix.lower()
        if not (suffix in TRANSPARENT_SUFFIXES or finish.has_background or self.alpha_only):
            raise UsageError(
                f"{target.path}: {target.path.suffix} cannot hold transparency; use "
                f"{', '.join(TRANSPARENT_SUFFIXES)}, or add `background` or `alpha_only`."
            )
        if self.sound and suffix in ANIMATION_SUFFIXES:
            raise UsageError(f"{target.path}: {suffix} has no sound; use .webm, or drop `sound`.")
        return target

    def _open(self, stack: ExitStack) -> Excerpt:
        if not self.reads_pipe:
            return self.open(threads=max(1, self.cores // 3))
        return Excerpt.between(stack.enter_context(closing(StreamClip())), self.start, self.end)

    def _matter(self, excerpt: Excerpt, plate: Path | None) -> Matter:
        model = self.model
        if not isinstance(model, MattingModel):
            model = load_model(model, self.device, self.cores)
        people = self.people
        if not isinstance(people, PersonModel):
            # While it runs, the other stages wait for it, so it gets all cores.
            people = PersonModel(people, device=self.device, threads=self.cores)
        if self.reads_pipe:
            return live_matter(
                excerpt, plate, only_people=self.only_people, model=model, people=people
            )
        return matter_for(
            excerpt,
            plate,
            self.cores,
            has_masks=bool(self.masks),
            only_people=self.only_people,
            model=model,
            people=people,
        )

    def _matted(self, excerpt: Excerpt, matter: Matter) -> Generator[Matted]:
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
                original = next(originals)
                rgba = within(matter.refine(estimate).rgba, original)
                yield Matted(frame, rgba, opacity_of(original))
        if opacity is not None and opacity <= 0.5:
            _log.warning("%s: nobody was found in it, so the matte is empty.", excerpt.clip.path)

    def _survey(
        self, mattes: Generator[Matted], excerpt: Excerpt, finish: Finish, spool: Spool
    ) -> Box:
        """Put all the mattes into `spool`, and give the box that they cover."""
        extent = Extent(excerpt.clip.width, excerpt.clip.height)
        made = run_ahead(mattes, queue_depth(self.cores))
        with closing(mattes), closing(made):
            for matted in spool.record(made):
                extent.add(finish.alpha(matted))
                if self.progress:
                    share = share_done(excerpt, matted.frame)
                    self.progress(spool.count, share and _FIRST_PASS * share)
        return extent.box(even=not excerpt.clip.is_still)


def _second_pass(progress: Progress | None, frames: int) -> Progress | None:
    """Progress that carries on from where the first pass left it."""
    if progress is None:
        return None
    return lambda _, share: progress(frames, share and 1 - (1 - _FIRST_PASS) * (1 - share))


def load_model(path: PathLike | None, device: str, threads: int | None) -> MattingModel:
    """A model whose two networks share the cores with each other, the decoder and the encoder."""
    return MattingModel(path, device=device, threads=max(1, thread_budget(threads) // 3))


matte = as_function(MatteJob, "matte")
