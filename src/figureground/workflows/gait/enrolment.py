"""Enrolling people by their walks."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from figureground._core.checks import as_paths
from figureground._core.errors import InputError, UsageError
from figureground._core.times import Time
from figureground._core.types import PathLike
from figureground.batch.discovery import all_clips, labelled_clips
from figureground.batch.runner import Runner, in_order
from figureground.files.lists import Labelled, trimmed
from figureground.gait import Gallery, Walk
from figureground.gait.gallery import check_name
from figureground.media import open_clip
from figureground.media.images import list_images
from figureground.workflows.answers import tasks_for_parts
from figureground.workflows.gait.pictures import write_sheet
from figureground.workflows.gait.walkers import (
    Choice,
    Sighting,
    check_choice,
    chosen_walks,
    sightings,
)
from figureground.workflows.gait.walks import ClipWalks, read_walks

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
    walkers, picture
        If it was left out for having several walkers: who they are, and a .png of them in the
        temporary folder, which is yours to delete.
    """

    input: Path
    label: str
    walks: int = 0
    cycles: float = 0
    cadence: float = 0
    error: str | None = None
    walkers: list[Sighting] = field(default_factory=list)
    picture: Path | None = None


def enroll(
    gallery: PathLike,
    sources: PathLike | Sequence[PathLike],
    *,
    name: str | None = None,
    walker: Choice = None,
    start: Time = 0,
    end: Time | None = None,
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
    walker
        Who is that person, where a clip has several walkers: a number, several, or "all".
        Without it, such a clip is left out.
    start, end
        The part to read of each clip for which a CSV gives no times.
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
    clips = trimmed(clips, start, end)
    check_choice(walker, len(clips))
    for clip in clips:
        check_name(clip.label)
    # A wrong file is refused before the work, and a wrong walk before it is saved.
    known = Gallery.load(gallery) if Path(gallery).exists() else Gallery()
    runner = Runner(jobs, threads, cluster)
    attempts = runner.run(tasks_for_parts(runner, partial(read_walks, fps=fps), clips))
    done = []
    unsaved = []
    saved_at = time.monotonic()
    with closing(attempts):
        try:
            for clip, attempt in zip(clips, in_order(attempts), strict=True):
                found = attempt.result
                if found is None:
                    enrolment = Enrolment(clip.path, clip.label, error=attempt.error)
                elif walker is None and len(found.by_walker()) > 1:
                    enrolment = _refusal(clip, found, fps)
                else:
                    enrolment, walks = _add(known, clip, found, walker)
                    unsaved += [(clip.label, walks)] if walks else []
                done.append(enrolment)
                report(enrolment)
                if time.monotonic() - saved_at > _SAVE_SECONDS:
                    _store(Path(gallery), unsaved)
                    unsaved.clear()
                    saved_at = time.monotonic()
        finally:
            _store(Path(gallery), unsaved)
    return done


def _refusal(clip: Labelled, found: ClipWalks, fps: float) -> Enrolment:
    walkers = sightings(found)
    picture = write_sheet(open_clip(clip.path, fps=fps), walkers)
    error = (
        f"{clip.path}: shows {len(walkers)} walkers, so none was enrolled; look at {picture}, "
        f"and say with `walker` which is {clip.label}."
    )
    return Enrolment(clip.path, clip.label, error=error, walkers=walkers, picture=picture)


def _add(
    known: Gallery, clip: Labelled, found: ClipWalks, walker: Choice
) -> tuple[Enrolment, list[Walk]]:
    """What became of a clip, and the walks that `known` took from it."""
    try:
        walks = chosen_walks(found, walker)
        known.enroll(clip.label, walks)
    except InputError as error:
        return Enrolment(clip.path, clip.label, error=f"{clip.path}: {error}"), []
    return Enrolment(clip.path, clip.label, len(walks), *found.pace(walks)), walks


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
