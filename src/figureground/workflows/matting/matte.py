"""The main job: footage and a plate in, a transparent or recomposed result out."""

import logging
from collections.abc import Generator, Iterable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from pathlib import Path
from tempfile import gettempdir

from figureground._core.checks import as_list
from figureground._core.errors import UsageError
from figureground._core.threads import begun, queue_depth, run_ahead, thread_budget
from figureground._core.types import Box, Floats, PathLike, Progress
from figureground.batch.job import JobFiles, as_function
from figureground.files.plates import find_plate
from figureground.files.regions import Region, region_files
from figureground.files.targets import Target, names_folder
from figureground.matting import CoarseFrame, Matter, MattingModel
from figureground.matting.matter import estimate_observed, observe
from figureground.media import Excerpt, Frame
from figureground.media.excerpt import share_done
from figureground.media.formats import ANIMATION_SUFFIXES, PIPE, TRANSPARENT_SUFFIXES
from figureground.media.rates import Rate, as_rate
from figureground.media.stream_clip import StreamClip
from figureground.media.video_writer import stream_format
from figureground.vision import PersonModel
from figureground.workflows.frames.backdrops import Background, backdrop_file
from figureground.workflows.frames.cropping import Extent, Spool
from figureground.workflows.frames.finish import Finish, Matted
from figureground.workflows.frames.id_maps import IdMap
from figureground.workflows.frames.jobs import VideoJob
from figureground.workflows.frames.tables import as_person_model
from figureground.workflows.frames.transparency import opacity_of, originals_of, within
from figureground.workflows.matting.choosing import Choice, Subject, as_pointers, only_chosen
from figureground.workflows.matting.garbage_mattes import GarbageMattes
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
    subject
        Keep only the people at these points: one or more of (x, y), (x, y, time) or "X,Y@TIME".
        Without a time it is the first frame that is matted.
    keep, drop
        Parts of the scene to keep or to drop, whatever is there: one or more boxes (x, y, w, h) or
        painted stills, as they lie in that first frame. They follow a moving camera.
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
        Your own person model (see `PersonModel`), or your own person masks: one for each frame,
        or a single image for all.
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
    subject: Subject | Sequence[Subject] = ()
    keep: Region | Sequence[Region] = ()
    drop: Region | Sequence[Region] = ()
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
        as_pointers(self.subject)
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
            **region_files("keep", self.keep),
            **region_files("drop", self.drop),
        )

    def write(self, files: JobFiles) -> int:
        finish = self._finish()
        with ExitStack() as stack:
            load_people = partial(as_person_model, self.people, self.cores, self.device)
            loaded_people = stack.enter_context(begun(load_people, self.cores))
            excerpt = self._open(stack)
            clip = excerpt.clip
            box = 0, 0, clip.width, clip.height
            render = finish.renderer(clip, box, stack)  # a bad background fails before any work
            regions = self._garbage_mattes(excerpt)
            model = self._model()
            people = loaded_people()
            pointers = as_pointers(self.subject)
            choice = Choice(pointers, excerpt, people, stack) if pointers else None
            matter = self._matter(excerpt, files.reads.get("plate"), model, people)
            estimates = self._estimated(excerpt, matter, choice)
            mattes = self._matted(excerpt, matter, estimates, regions)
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
        for name in "crop", "subject", "keep", "drop":
            if getattr(self, name):
                raise UsageError(f"{PIPE}: `{name}` reads the footage twice; save it first.")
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

    def _garbage_mattes(self, excerpt: Excerpt) -> GarbageMattes | None:
        keep, drop = map(as_list, (self.keep, self.drop))
        return GarbageMattes(keep, drop, next(iter(excerpt))) if keep or drop else None

    def _model(self) -> MattingModel:
        if isinstance(self.model, MattingModel):
            return self.model
        return load_model(self.model, self.device, self.cores)

    def _matter(
        self, excerpt: Excerpt, plate: Path | None, model: MattingModel, people: PersonModel
    ) -> Matter:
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

    def _estimated(
        self, excerpt: Excerpt, matter: Matter, choice: Choice | None
    ) -> Generator[tuple[Frame, CoarseFrame]]:
        """Each frame's coarse matte. Decoding, tracking and observing each run on a thread."""
        with ExitStack() as stack:

            def stage[Item](items: Iterable[Item]) -> Generator[Item]:
                return stack.enter_context(closing(run_ahead(items, queue_depth(self.cores))))

            decoded = stage(with_masks(excerpt, self.masks))
            tracked: Iterable[tuple[Frame, Floats | None, IdMap | None]] = (
                stage(choice.with_id_maps(decoded)) if choice else ((*one, None) for one in decoded)
            )
            for frame, seen, id_map in stage(
                (frame, observe(matter, frame.pixels, mask), ids) for frame, mask, ids in tracked
            ):
                estimate = estimate_observed(matter, seen)
                if choice and id_map:
                    estimate = only_chosen(estimate, id_map, choice.ids)
                yield frame, estimate

    def _matted(
        self,
        excerpt: Excerpt,
        matter: Matter,
        estimates: Generator[tuple[Frame, CoarseFrame]],
        regions: GarbageMattes | None,
    ) -> Generator[Matted]:
        """The coarse steps run on a thread, ahead of the refining."""
        originals = originals_of(excerpt)
        ahead = run_ahead(estimates, queue_depth(self.cores))
        opacity = None  # the most in any frame so far
        with closing(estimates), closing(ahead), closing(originals):
            for frame, estimate in ahead:
                opacity = max(opacity or 0, estimate.coarse.alpha.max() if estimate.coarse else 0)
                rgba = matter.refine(estimate).rgba
                rgba = regions.apply(frame.pixels, rgba) if regions else rgba
                original = next(originals)
                yield Matted(frame, within(rgba, original), opacity_of(original))
        if opacity is not None and opacity <= 0.5 and not self.keep:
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
    return MattingModel(path, device=device, threads=network_threads(thread_budget(threads)))


def network_threads(cores: int) -> int:
    """For each of two networks that share the cores with each other, the decoder and the encoder.

    Refining is two fifths of the work, so with a smaller share it would hold the rest back.
    """
    return max(1, cores // 2)


matte = as_function(MatteJob, "matte")
