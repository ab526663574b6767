"""Enrolling people by their walks, and naming walkers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from figureground._core.errors import InputError, UsageError
from figureground._core.threads import map_ahead, thread_budget
from figureground._core.types import PathLike
from figureground.gait import Candidate, Gallery, Walk
from figureground.gait.gallery import UNKNOWN, Method, check_name
from figureground.media.images import list_images
from figureground.workflows.tables import Labelled, read_labelled
from figureground.workflows.walks import read_walks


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
class Sighting:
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
    threads: int | None = None,
    report: Callable[[Enrolment], None] = lambda done: None,
) -> list[Enrolment]:
    """Add walks to a gallery file, which is made if need be.

    With a `name`, `sources` are that person's videos, mask videos, folders of silhouettes or energy
    images. Without, they are folders of name folders, or CSVs of path and name. A bad input does
    not stop the others, and what was read is saved even if the job is interrupted.
    """
    paths = [Path(sources)] if isinstance(sources, str | Path) else [*map(Path, sources)]  # type: ignore[arg-type]
    if name is None:
        clips = [
            clip for path in paths for one in read_labelled(path) for clip in _energy_images(one)
        ]
    else:
        clips = [Labelled(path, name) for path in paths]
    for clip in clips:
        check_name(clip.label)
    if Path(gallery).exists():
        Gallery.load(gallery)  # a wrong file is refused before the work
    threads = thread_budget(threads)
    read = partial(_read, fps=fps, threads=1 if len(clips) > 1 else threads)
    found, done = [], []
    try:
        for result in map_ahead(read, clips, threads):
            found.append(result)
            report(result[0])
    finally:
        done = _store(Path(gallery), found)
    return done


def identify(
    gallery: PathLike | Gallery,
    source: PathLike,
    *,
    method: Method = "strips",
    threshold: float | None = None,
    fps: float = 25,
    threads: int | None = None,
) -> list[Sighting]:
    """Name each walker in `source`, the most prominent first."""
    known = gallery if isinstance(gallery, Gallery) else open_gallery(gallery, method)
    walks, rate = read_walks(Path(source), fps=fps, threads=thread_budget(threads))
    walkers = [
        [walk for walk in walks if walk.walker == number]
        for number in {walk.walker for walk in walks}
    ]
    sightings = []
    for own in sorted(walkers, key=lambda own: -sum(walk.size for walk in own)):
        ranked = known.rank(own, threshold=threshold)
        label = ranked[0].name if ranked[0].is_match else UNKNOWN
        sightings.append(
            Sighting(label, own[0].first / rate, own[-1].last / rate, *_pace(own, rate), ranked)
        )
    return sightings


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


def _read(clip: Labelled, fps: float, threads: int) -> tuple[Enrolment, list[Walk]]:
    try:
        walks, rate = read_walks(clip.path, fps=fps, threads=threads, alone=True)
    except InputError as error:
        return Enrolment(clip.path, clip.label, error=str(error)), []
    return Enrolment(clip.path, clip.label, len(walks), *_pace(walks, rate)), walks


def _store(path: Path, found: list[tuple[Enrolment, list[Walk]]]) -> list[Enrolment]:
    if any(walks for _, walks in found):
        with Gallery.editing(path) as gallery:
            for done, walks in found:
                if walks:
                    gallery.enroll(done.label, walks)
    return [done for done, _ in found]
