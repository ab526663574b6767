"""The main job: footage and a plate in, a transparent or recomposed result out."""

import logging
import time
from collections.abc import Callable, Generator, Iterable
from contextlib import ExitStack, closing
from pathlib import Path

import cv2

from figureground._core.errors import UsageError
from figureground._core.threads import opencv_threads, run_ahead, thread_budget
from figureground._core.types import Floats, PathLike, Pixels, Progress
from figureground.batch.job import Files, Job
from figureground.files.targets import Target
from figureground.matting import Matte, Matter, MattingModel
from figureground.media import Excerpt, Frame, open_clip
from figureground.media.formats import TRANSPARENT_SUFFIXES
from figureground.vision import PersonModel
from figureground.workflows.frames.backdrops import backdrop_file, open_backdrop
from figureground.workflows.frames.transparency import originals_of, within
from figureground.workflows.frames.writing import Report, keeps_sound, queue_depth, write_frames
from figureground.workflows.matting.own_masks import with_masks
from figureground.workflows.matting.preparation import find_plate, matter_for

_log = logging.getLogger(__name__)


def matte(
    source: PathLike,
    output: PathLike,
    *,
    plate: PathLike | None = None,
    background: PathLike | None = None,
    alpha_only: bool = False,
    only_people: bool = False,
    people: PathLike | PersonModel | None = None,
    masks: PathLike | None = None,
    sound: bool | None = None,
    start: float = 0,
    end: float | None = None,
    format: str | None = None,
    fps: float = 25,
    overwrite: bool = False,
    model: PathLike | MattingModel | None = None,
    device: str = "cpu",
    threads: int | None = None,
    progress: Progress | None = None,
) -> Report:
    """Cut the subject out of a video, a folder of frames or a photo.

    Parameters
    ----------
    source, output
        The extension of `output` picks the format: .webm, .mov, .mkv, .mp4 or .png. If it ends
        in "/" it is a folder, and the result takes the name of `source`.
    plate
        A photo or a clip of the empty scene; by default NAME_back.* beside `source`. With one,
        things that travel are kept as well as people.
    background
        An image or video file, a colour such as "#00b140", or "blur"; by default transparent.
    alpha_only
        Write the matte alone, in gray.
    only_people
        Drop also what travels, such as cars and pets.
    people, masks
        Your own person model (see `PersonModel`), or your own person masks, one for each frame.
    sound
        Whether to keep the sound; by default all results but `alpha_only` do.
    start, end
        The part to keep, in seconds from the first frame.
    format
        The extension of a result in a folder.
    fps
        The frame rate of a folder of frames.
    overwrite
        Replace an existing result. An input is never replaced.
    model, device
        A model file, and the ONNX Runtime provider that runs it; or a model already loaded.
    threads
        Cores to use; by default all.
    progress
        Called after each frame with the frames done and the share done, if that is known.

    Raises
    ------
    TruncatedError
        If `source` ends early or is damaged. The frames that it had are written first.
    FiguregroundError
        For any other bad input or failure to write. No result is left.
    """
    began, source, threads = time.perf_counter(), Path(source), thread_budget(threads)
    files = _files(
        source,
        output=output,
        plate=plate,
        background=background,
        alpha_only=alpha_only,
        format=format,
        masks=masks,
        model=model,
        people=people,
    )
    excerpt = Excerpt(open_clip(source, fps=fps, threads=max(1, threads // 3)), start, end)
    files.check(overwrite)
    if not isinstance(model, MattingModel):
        model = load_model(model, device, threads)
    if not isinstance(people, PersonModel):
        # While it runs, the other stages wait for it, so it gets all cores.
        people = PersonModel(people, device=device, threads=threads)
    with ExitStack() as stack:
        stack.enter_context(opencv_threads(1))  # the stages already fill the cores
        matter = matter_for(
            excerpt,
            files.reads.get("plate"),
            threads,
            has_masks=bool(masks),
            only_people=only_people,
            model=model,
            people=people,
        )
        size = excerpt.clip.width, excerpt.clip.height
        render = _renderer(background, alpha_only, size, stack)
        frames = _matte_frames(with_masks(excerpt, masks), matter, render, threads, excerpt)
        return write_frames(
            files.results["output"],
            frames,
            excerpt,
            threads,
            progress,
            began,
            has_sound=keeps_sound(sound, is_mask=alpha_only),
        )


def load_model(path: PathLike | None, device: str, threads: int | None) -> MattingModel:
    """A model whose two networks share the cores with each other, the decoder and the encoder."""
    return MattingModel(path, device=device, threads=max(1, thread_budget(threads) // 3))


def _files(
    source: Path,
    *,
    output: PathLike,
    plate: PathLike | None,
    background: PathLike | None,
    alpha_only: bool,
    format: str | None,
    **others: object,
) -> Files:
    if alpha_only and background is not None:
        raise UsageError("--alpha-only writes the matte alone; leave out --background.")
    moving = ".mkv" if alpha_only else ".webm" if background is None else ".mp4"
    target = Target.for_source(source, output, format, moving)
    path, opaque = target.path, background is not None or alpha_only
    if not (opaque or target.sequence or path.suffix.lower() in TRANSPARENT_SUFFIXES):
        raise UsageError(
            f"{path}: {path.suffix} cannot hold transparency; use "
            f"{', '.join(TRANSPARENT_SUFFIXES)}, or add --background or --alpha-only."
        )
    return Files(
        {"output": target},
        source=source,
        plate=find_plate(source) if plate is None else plate,
        background=None if background is None else backdrop_file(background),
        **{role: others[role] for role in ("masks", "model", "people")},
    )


def _renderer(
    background: PathLike | None, alpha_only: bool, size: tuple[int, int], stack: ExitStack
) -> Callable[[Frame, Matte], Pixels]:
    if alpha_only:
        return lambda frame, matte: cv2.extractChannel(matte.rgba, 3)
    if background is None:
        return lambda frame, matte: matte.rgba
    backdrop = open_backdrop(background, size, stack)
    return lambda frame, matte: matte.over(backdrop(frame, matte))


def _matte_frames(
    frames: Iterable[tuple[Frame, Floats | None]],
    matter: Matter,
    render: Callable[[Frame, Matte], Pixels],
    threads: int,
    excerpt: Excerpt,
) -> Generator[Frame]:
    """Decoding, sketching and refining each run on a thread, ahead of the caller's encoding."""
    depth = queue_depth(threads)
    originals = originals_of(excerpt)
    decoded = run_ahead(frames, depth)
    sketched = run_ahead(
        ((frame, matter.estimate_coarse(frame.pixels, mask)) for frame, mask in decoded), depth
    )

    def rendered() -> Generator[Frame]:
        count, anything = 0, False
        for frame, sketch in sketched:
            count += 1
            anything = anything or bool(sketch.coarse and sketch.coarse.alpha.max() > 0.5)
            found = Matte(within(matter.refine(sketch).rgba, next(originals)))
            yield frame._replace(pixels=render(frame, found))
        if count and not anything:
            _log.warning("%s: nobody was found in it, so the matte is empty.", excerpt.clip.path)

    with closing(decoded), closing(sketched), closing(originals):
        yield from run_ahead(rendered(), depth)


JOB = Job(matte, _files, for_one=("masks",))
