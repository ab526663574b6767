"""Naming the walkers in footage."""

from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from figureground._core.errors import FiguregroundError, UsageError
from figureground._core.threads import thread_budget
from figureground._core.times import Time
from figureground._core.types import PathLike, Progress
from figureground.batch.attempts import Attempt
from figureground.batch.discovery import all_clips
from figureground.batch.runner import Runner
from figureground.files.targets import Target
from figureground.gait import Candidate, Gallery
from figureground.gait.gallery import UNKNOWN, Method
from figureground.media import Excerpt, open_clip
from figureground.workflows.answers import checked_targets
from figureground.workflows.gait.pictures import write_names
from figureground.workflows.gait.walks import ClipWalks, check_is_path, read_walks


@dataclass(frozen=True)
class Identification:
    """One walker of those that `identify` found.

    Attributes
    ----------
    label
        Their name, or "unknown".
    start, end
        When they walk, in seconds.
    cycles, cadence
        Their gait cycles, and their steps a minute.
    candidates
        Everyone enrolled, nearest first.
    walker
        Their number in the clip, from 1 in order of appearance.
    """

    label: str
    start: float
    end: float
    cycles: float
    cadence: float
    candidates: list[Candidate]
    walker: int = 1


def identify(
    gallery: PathLike | Gallery,
    source: PathLike,
    *,
    method: Method = "strips",
    threshold: float | None = None,
    output: PathLike | None = None,
    start: Time = 0,
    end: Time | None = None,
    fps: float = 25,
    overwrite: bool = False,
    threads: int | None = None,
) -> list[Identification]:
    """Name each walker in some footage.

    Parameters
    ----------
    gallery
        A file from `enroll`, or a `figureground.gait.Gallery`.
    source
        A video, a video of masks, a folder of frames or silhouettes, or an energy image.
    method
        "strips" or "paper", for a gallery in a file; `Gallery` describes and cites them.
    threshold
        The distance beyond which a walker is "unknown"; by default calibrated on the gallery.
    output, overwrite
        A video to write, of the footage with names on it, and whether it may be replaced.
    start, end
        The part to read, in seconds or as text such as "1:30".
    fps
        The frame rate of a folder of images.
    threads
        The cores to use; by default all.

    Returns
    -------
    list of Identification
        The most prominent walker first.

    Examples
    --------
    >>> _ = figureground.enroll("team.npz", "ada1.mp4", name="Ada")
    >>> figureground.identify("team.npz", "ada2.mp4")[0].label
    'Ada'
    """
    check_is_path(source, "Gallery.identify takes masks and walks")
    known = gallery if isinstance(gallery, Gallery) else open_gallery(gallery, method)
    target = _targets([Path(source)], output, overwrite).get(Path(source))
    cores = thread_budget(threads)
    found = read_walks(source, start=start, end=end, fps=fps, threads=cores)
    named = _identify_walkers(known, found, threshold)
    if target:
        excerpt = Excerpt.between(open_clip(source, fps=fps), start, end)
        write_names(target, excerpt, found, _names(named), cores)
    return named


def identify_each(
    gallery: Gallery,
    inputs: Sequence[Path],
    runner: Runner,
    progress: Progress,
    *,
    threshold: float,
    output: PathLike | None,
    start: float,
    end: float | None,
    fps: float,
    overwrite: bool,
) -> Generator[tuple[Path, Attempt[list[Identification]]]]:
    """`identify` for many inputs. Workers only read the walks, and never see the gallery."""
    sources = all_clips(inputs)
    targets = _targets(sources, output, overwrite)
    read = partial(read_walks, start=start, end=end, fps=fps)

    def name_walkers(source: Path, found: ClipWalks) -> Attempt[list[Identification]]:
        named = _identify_walkers(gallery, found, threshold)
        if target := targets.get(source):
            try:
                excerpt = Excerpt(open_clip(source, fps=fps), start, end)
                write_names(target, excerpt, found, _names(named), thread_budget(runner.threads))
            except FiguregroundError as error:
                return Attempt(None, str(error))
        return Attempt(named, None)

    with closing(runner.map(read, sources, progress)) as attempts:
        for source, attempt in attempts:
            found = attempt.result
            yield source, name_walkers(source, found) if found else Attempt(None, attempt.error)


def _targets(sources: list[Path], output: PathLike | None, overwrite: bool) -> dict[Path, Target]:
    if output is None:
        return {}
    target_for = partial(Target.for_source, output=output, format=None, moving=".mp4")
    return checked_targets(sources, target_for, sources, overwrite)


def _names(named: list[Identification]) -> dict[int, str]:
    return {one.walker: one.label for one in named}


def _identify_walkers(
    known: Gallery, found: ClipWalks, threshold: float | None
) -> list[Identification]:
    identifications = []
    for own in sorted(found.by_walker().values(), key=lambda own: -sum(one.size for one in own)):
        ranked = known.rank(own, threshold=threshold)
        label = ranked[0].name if ranked[0].is_match else UNKNOWN
        identifications.append(
            Identification(label, *found.span(own), *found.pace(own), ranked, own[0].walker)
        )
    return identifications


def open_gallery(path: PathLike, method: Method) -> Gallery:
    """A gallery that has someone in it."""
    gallery = Gallery.load(path, method=method)
    if not gallery.people:
        raise UsageError(f"{path}: has nobody in it; add people with `gait enroll`.")
    return gallery
