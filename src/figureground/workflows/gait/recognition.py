"""Enrolling people by their walks, and naming walkers."""

import os
import time
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from figureground._core.checks import as_paths
from figureground._core.errors import InputError, UsageError
from figureground._core.threads import thread_budget
from figureground._core.types import PathLike, Progress
from figureground.batch.attempts import Attempt
from figureground.batch.discovery import all_clips, labelled_clips
from figureground.batch.runner import Runner
from figureground.files.lists import Labelled
from figureground.gait import Candidate, Gallery, Walk
from figureground.gait.gallery import UNKNOWN, Method, check_name
from figureground.media.images import list_images
from figureground.workflows.gait.walks import read_walks

_SAVE_SECONDS = 30  # between saves of a gallery, so the most work that a crash loses
_MOST_ENERGY_IMAGES = 10  # in a folder; more pictures are taken for the frames of a walk


@dataclass(frozen=True)
class Enrolment:
    """What became of one input of `enroll`.

    Attributes
    ----------
    input, label
        Its path, and the person's name.
    walks, cycles, cadence
        The straight stretches found, their gait cycles in all, and their steps a minute.
    error
        Why it was left out, or None.
    """

    input: Path
    label: str
    walks: int = 0
    cycles: float = 0
    cadence: float = 0
    error: str | None = None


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
    """

    label: str
    start: float
    end: float
    cycles: float
    cadence: float
    candidates: list[Candidate]


def enroll(
    gallery: PathLike,
    sources: PathLike | Sequence[PathLike],
    *,
    name: str | None = None,
    fps: float = 25,
    jobs: int | None = None,
    cluster: Executor | str | None = None,
    threads: int | None = None,
    report: Callable[[Enrolment], None] = lambda done: None,
) -> list[Enrolment]:
    """Add walks to a gallery file. It is biometric data: enrol only those who have agreed.

    A bad input does not stop the others, and what was read is saved even if the job is interrupted.

    Parameters
    ----------
    gallery
        The file, which is made if need be.
    sources, name
        With a `name`, that person's videos, mask videos, folders of silhouettes or energy images.
        Without, folders of name folders, or CSVs of path and name.
    fps
        The frame rate of a folder of images.
    jobs, cluster, threads
        As for `run_batch`.
    report
        Called with each `Enrolment` as it is made.

    Returns
    -------
    list of Enrolment
        One for each input.

    Examples
    --------
    >>> figureground.enroll("team.npz", "ada1.mp4", name="Ada")[0].walks
    1
    """
    if isinstance(gallery, Gallery):
        raise UsageError("`gallery` must be a file's path; a Gallery has an enroll of its own.")
    paths = as_paths(sources)
    if name is None:
        clips = [
            clip for path in paths for one in labelled_clips(path) for clip in _energy_images(one)
        ]
    else:
        clips = [Labelled(path, name) for path in all_clips(paths)]
    for clip in clips:
        check_name(clip.label)
    # A wrong file is refused before the work, and a wrong walk before it is saved.
    known = Gallery.load(gallery) if Path(gallery).exists() else Gallery()
    read = partial(read_walks, fps=fps, alone=True)
    attempts = Runner(jobs, threads, cluster).map(read, [clip.path for clip in clips])
    done = []
    unsaved = []
    saved_at = time.monotonic()
    with closing(attempts):
        try:
            for clip, (_, attempt) in zip(clips, attempts, strict=True):
                enrolment = Enrolment(clip.path, clip.label, error=attempt.error)
                if attempt.result:
                    walks, rate = attempt.result
                    try:
                        known.enroll(clip.label, walks)
                    except InputError as error:
                        enrolment = Enrolment(clip.path, clip.label, error=f"{clip.path}: {error}")
                    else:
                        cycles, cadence = _cycles_and_cadence(walks, rate)
                        enrolment = Enrolment(clip.path, clip.label, len(walks), cycles, cadence)
                        unsaved.append((clip.label, walks))
                done.append(enrolment)
                report(enrolment)
                if time.monotonic() - saved_at > _SAVE_SECONDS:
                    _store(Path(gallery), unsaved)
                    unsaved.clear()
                    saved_at = time.monotonic()
        finally:
            _store(Path(gallery), unsaved)
    return done


def identify(
    gallery: PathLike | Gallery,
    source: PathLike,
    *,
    method: Method = "strips",
    threshold: float | None = None,
    fps: float = 25,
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
    if not isinstance(source, str | os.PathLike):
        raise UsageError("`source` must be a path; Gallery.identify takes masks and walks.")
    known = gallery if isinstance(gallery, Gallery) else open_gallery(gallery, method)
    walks, rate = read_walks(source, fps=fps, threads=thread_budget(threads))
    return _identify_walkers(known, walks, rate, threshold)


def identify_each(
    gallery: Gallery,
    inputs: Sequence[Path],
    runner: Runner,
    threshold: float,
    fps: float,
    progress: Progress,
) -> Generator[tuple[Path, Attempt[list[Identification]]]]:
    """`identify` for many inputs. Workers only read the walks, and never see the gallery."""
    with closing(runner.map(partial(read_walks, fps=fps), all_clips(inputs), progress)) as attempts:
        for source, attempt in attempts:
            named = (
                _identify_walkers(gallery, *attempt.result, threshold) if attempt.result else None
            )
            yield source, Attempt(named, attempt.error)


def _identify_walkers(
    known: Gallery, walks: list[Walk], rate: float, threshold: float | None
) -> list[Identification]:
    walkers = [
        [walk for walk in walks if walk.walker == number]
        for number in {walk.walker for walk in walks}
    ]
    identifications = []
    for own in sorted(walkers, key=lambda own: -sum(walk.size for walk in own)):
        ranked = known.rank(own, threshold=threshold)
        label = ranked[0].name if ranked[0].is_match else UNKNOWN
        start, end = own[0].first / rate, own[-1].last / rate
        cycles, cadence = _cycles_and_cadence(own, rate)
        identifications.append(Identification(label, start, end, cycles, cadence, ranked))
    return identifications


def open_gallery(path: PathLike, method: Method) -> Gallery:
    """A gallery that has someone in it."""
    gallery = Gallery.load(path, method=method)
    if not gallery.people:
        raise UsageError(f"{path}: has nobody in it; add people with `gait enroll`.")
    return gallery


def _cycles_and_cadence(walks: list[Walk], rate: float) -> tuple[float, float]:
    cycles = sum(walk.cycles for walk in walks)
    return cycles, sum(walk.cycles * walk.cadence(rate) for walk in walks) / max(cycles, 1)


def _energy_images(clip: Labelled) -> list[Labelled]:
    """A folder of a few pictures is too short for a walk, so each is an energy image."""
    pictures = list_images(clip.path) if clip.path.is_dir() else []
    are_few = 0 < len(pictures) <= _MOST_ENERGY_IMAGES
    return [clip._replace(path=path) for path in pictures] if are_few else [clip]


def _store(path: Path, found: list[tuple[str, list[Walk]]]) -> None:
    if found:
        with Gallery.editing(path) as gallery:
            for name, walks in found:
                gallery.enroll(name, walks)
