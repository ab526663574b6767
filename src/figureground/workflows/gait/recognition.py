"""Enrolling people by their walks, and naming walkers."""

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

_SAVE_SECONDS = 30


@dataclass(frozen=True)
class Enrolment:
    """What became of one input: its walks, or an error."""

    input: Path
    label: str
    walks: int = 0
    cycles: float = 0
    cadence: float = 0
    error: str | None = None


@dataclass(frozen=True)
class Identification:
    """One walker: their name or "unknown", when they walk, and everyone enrolled, nearest first."""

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
    """Add walks to a gallery file, which is made if need be.

    With a `name`, `sources` are that person's videos, mask videos, folders of silhouettes or energy
    images. Without, they are folders of name folders, or CSVs of path and name. A bad input does
    not stop the others, and what was read is saved even if the job is interrupted.
    `jobs`, `cluster` and `threads` are as for `figureground.run_batch`.
    """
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
    done, unsaved, saved_at = [], [], time.monotonic()
    with closing(attempts):
        try:
            for clip, (_, tried) in zip(clips, attempts, strict=True):
                done.append(Enrolment(clip.path, clip.label, error=tried.error))
                if tried.result:
                    walks, rate = tried.result
                    try:
                        known.enroll(clip.label, walks)
                    except InputError as error:
                        done[-1] = Enrolment(clip.path, clip.label, error=f"{clip.path}: {error}")
                    else:
                        done[-1] = Enrolment(clip.path, clip.label, len(walks), *_pace(walks, rate))
                        unsaved.append((clip.label, walks))
                report(done[-1])
                if time.monotonic() - saved_at > _SAVE_SECONDS:
                    _store(Path(gallery), unsaved)
                    unsaved, saved_at = [], time.monotonic()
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
    """Name each walker in `source`, the most prominent first."""
    known = gallery if isinstance(gallery, Gallery) else open_gallery(gallery, method)
    return _name(known, *read_walks(source, fps=fps, threads=thread_budget(threads)), threshold)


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
        for source, tried in attempts:
            named = _name(gallery, *tried.result, threshold) if tried.result else None
            yield source, Attempt(named, tried.error)


def _name(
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
        identifications.append(
            Identification(
                label, own[0].first / rate, own[-1].last / rate, *_pace(own, rate), ranked
            )
        )
    return identifications


def open_gallery(path: PathLike, method: Method) -> Gallery:
    """A gallery that has someone in it."""
    gallery = Gallery.load(path, method=method)
    if not gallery.people:
        raise UsageError(f"{path}: has nobody in it; add people with `gait enroll`.")
    return gallery


def _pace(walks: list[Walk], rate: float) -> tuple[float, float]:
    cycles = sum(walk.cycles for walk in walks)
    return cycles, sum(walk.cycles * walk.cadence(rate) for walk in walks) / max(cycles, 1)


def _energy_images(clip: Labelled) -> list[Labelled]:
    """A folder of a few pictures is too short for a walk, so each is an energy image."""
    pictures = list_images(clip.path) if clip.path.is_dir() else []
    return [clip._replace(path=path) for path in pictures] if 0 < len(pictures) <= 10 else [clip]


def _store(path: Path, found: list[tuple[str, list[Walk]]]) -> None:
    if found:
        with Gallery.editing(path) as gallery:
            for name, walks in found:
                gallery.enroll(name, walks)
