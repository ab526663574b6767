"""The main job: footage and a plate in, a transparent or recomposed result out."""

import math
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

import cv2

from figureground._core.errors import TruncatedError, UsageError
from figureground._core.threads import opencv_threads, run_ahead, thread_budget
from figureground._core.types import PathLike, Pixels
from figureground.matting import Matte, Matter, MattingModel
from figureground.media import Frame, is_image, open_clip
from figureground.media.formats import SUFFIXES, TRANSPARENT_SUFFIXES
from figureground.workflows.backdrops import backdrop_file, open_backdrop
from figureground.workflows.plates import find_plate, lock_on, read_plate
from figureground.workflows.targets import Target, names_folder, stem_of

_QUEUED_FRAMES = 2  # between one stage and the next


@dataclass(frozen=True)
class MatteReport:
    """What `matte` wrote: the file or folder, its frames, and the seconds that it took."""

    output: Path
    frames: int
    seconds: float


def matte(
    source: PathLike,
    output: PathLike,
    *,
    plate: PathLike | None = None,
    background: PathLike | None = None,
    alpha_only: bool = False,
    start: float = 0,
    end: float | None = None,
    format: str | None = None,
    fps: float = 25,
    overwrite: bool = False,
    model: PathLike | MattingModel | None = None,
    device: str = "cpu",
    threads: int | None = None,
    progress: Callable[[int, float | None], None] | None = None,
) -> MatteReport:
    """Cut the subject out of a video, a folder of frames or a photo.

    Parameters
    ----------
    source, output
        The extension of `output` picks the format: .webm, .mov, .mkv, .mp4 or .png. If it ends
        in "/" it is a folder, and the result takes the name of `source`.
    plate
        A photo or a clip of the empty scene; by default NAME_back.* beside `source`.
    background
        An image or video file, a colour such as "#00b140", or "blur"; by default transparent.
    alpha_only
        Write the matte alone, in gray.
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
    if not (0 <= start < (math.inf if end is None else end)):
        raise UsageError(f"--start ({start:g}) must be 0 or more, and before --end.")
    target = matte_target(source, output, background, alpha_only, format)
    clip = open_clip(source, fps=fps, threads=max(1, threads // 3))
    plate = find_plate(source) if plate is None else Path(plate)
    behind = None if background is None else backdrop_file(background)
    target.check([source, plate, *([behind] if behind else [])], overwrite)
    if not isinstance(model, MattingModel):
        model = load_model(model, device, threads)
    span = min(clip.duration or math.inf, end or math.inf) - start
    count, cut_short = 0, None

    with ExitStack() as stack:
        stack.enter_context(opencv_threads(1))  # the stages already fill the cores
        matter = Matter(read_plate(plate), model=model)
        lock_on(matter, plate, clip, start, end)
        render = _renderer(background, alpha_only, (clip.width, clip.height), stack)

        def results() -> Iterator[Frame]:
            nonlocal count, cut_short
            stages = _matte_frames(clip.timed(start, end), matter, render, threads)
            try:
                for frame in stack.enter_context(closing(stages)):
                    yield frame
                    count += 1
                    if progress:
                        done = float(frame.time + frame.duration) - start
                        progress(count, min(done / span, 1) if 0 < span < math.inf else None)
            except TruncatedError as error:
                cut_short = error

        target.write(results(), clip, all_sound=end is None, threads=threads)
    if cut_short:
        raise TruncatedError(f"{cut_short} The {count} frames that it had are in {target.path}.")
    return MatteReport(target.path, count, time.perf_counter() - began)


def load_model(path: PathLike | None, device: str, threads: int | None) -> MattingModel:
    """A model whose two networks share the cores with each other, the decoder and the encoder."""
    return MattingModel(path, device=device, threads=max(1, thread_budget(threads) // 3))


def matte_target(
    source: Path,
    output: PathLike,
    background: PathLike | None,
    alpha_only: bool,
    format: str | None,
) -> Target:
    """Where the result for `source` goes, in a format that can hold it."""
    if alpha_only and background is not None:
        raise UsageError("--alpha-only writes the matte alone; leave out --background.")
    path, still, in_folder = Path(output), is_image(source), names_folder(output)
    suffix = None if format is None else "." + format.lower().removeprefix(".")
    if suffix not in (None, *SUFFIXES):
        raise UsageError(f"--format is one of {', '.join(SUFFIXES)}, not {format!r}.")
    if in_folder:
        moving = ".mkv" if alpha_only else ".webm" if background is None else ".mp4"
        path /= stem_of(source) + (suffix or (".png" if still else moving))
    elif suffix not in (None, path.suffix.lower()):
        raise UsageError(f"{path}: --format is for a folder; end the output in / or drop --format.")
    target = Target.named(path, still=still, literal=in_folder)
    if background is None and not alpha_only and path.suffix.lower() not in TRANSPARENT_SUFFIXES:
        raise UsageError(
            f"{path}: {path.suffix} cannot hold transparency; use "
            f"{', '.join(TRANSPARENT_SUFFIXES)}, or add --background or --alpha-only."
        )
    return target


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
    frames: Generator[Frame], matter: Matter, render: Callable[[Frame, Matte], Pixels], threads: int
) -> Generator[Frame]:
    """Decoding, sketching and refining each run on a thread, ahead of the caller's encoding."""
    depth = _QUEUED_FRAMES if threads > 1 else 0
    decoded = run_ahead(frames, depth)
    sketched = run_ahead(((frame, matter.sketch(frame.pixels)) for frame in decoded), depth)
    rendered = (
        frame._replace(pixels=render(frame, matter.refine(sketch))) for frame, sketch in sketched
    )
    with closing(decoded), closing(sketched):
        yield from run_ahead(rendered, depth)
