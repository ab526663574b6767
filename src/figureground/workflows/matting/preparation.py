"""Before matting: read or estimate the plate, see who is there, and align the plate."""

import logging
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

from figureground._core.errors import PlateError, TruncatedError
from figureground._core.types import Pixels
from figureground.background import Plate, estimate_plate
from figureground.files.plates import read_plate
from figureground.matting import Matter, MattingModel
from figureground.media import Excerpt
from figureground.media.excerpt import no_frames_error
from figureground.vision import PersonModel
from figureground.vision.people.regions import LARGE, largest_person
from figureground.workflows.plate import PLATE_FRAMES

_FRAMES_SURVEYED = 24  # for people; each costs a run of the person network
_SOON = 1  # seconds in which someone who is entering becomes recognisable
_STEADY = 0.7  # of `Plate.steadiness`; under it the camera travels
_LOOK_AHEAD_SECONDS = 60  # for a frame that shows the plate's scene

_log = logging.getLogger(__name__)


def matter_for(
    excerpt: Excerpt,
    plate: Path | None,
    threads: int,
    *,
    only_people: bool = False,
    has_masks: bool = False,
    keeps_faults: bool = False,
    model: MattingModel | None = None,
    people: PersonModel | None = None,
) -> Matter:
    """A `Matter` that is locked on to `plate`, or else to what the footage shows of its scene.

    With `keeps_faults` it leaves in all that differs from the plate, for `adapt` to learn from.
    """
    people = people or PersonModel(threads=threads)
    make = partial(Matter, only_people=only_people, model=model, people=people)
    if not plate and (has_masks or excerpt.clip.is_still):
        return make()
    scene: Pixels | Plate | None = read_plate(plate) if plate else None
    sizes = _sizes_of_people(excerpt, people)
    first = next(sizes, 0)
    if scene is None:
        # Around a large person, a plate's holes and their shadows cost more than it gains.
        scene = None if first > LARGE else _own_plate(excerpt, threads, people)
    if scene is None:
        return make()
    arrival = next((at for at, size in enumerate(chain([first], sizes)) if size), None)
    has_people = has_masks or only_people or arrival is not None
    # What differs from a plate just before someone is recognised is likely them, and must not be
    # hidden; so the matter is told only of people who come later.
    is_soon = arrival is not None and arrival <= _SOON * _FRAMES_SURVEYED / max(excerpt.span, _SOON)
    told = None if plate and is_soon else has_people
    matter = make(scene, has_people=False if keeps_faults else told)
    if _lock_on(matter, excerpt):
        if not has_people:
            _report_nobody(excerpt.clip.path, scene)
        return matter
    if plate:
        raise PlateError(
            f"{plate}: does not show the scene of {excerpt.clip.path}. The plate is a photo of "
            "the same place without the subject; to put the subject in a new place, use "
            "`background`."
        )
    return make()


def _own_plate(excerpt: Excerpt, threads: int, people: PersonModel) -> Plate | None:
    """None where nothing moves or the camera travels, for then the footage has no plate."""
    found = estimate_plate(replace(excerpt, most=PLATE_FRAMES), people=people, threads=threads)
    return found if found.visited.any() and found.steadiness > _STEADY else None


def _report_nobody(source: Path, scene: Pixels | Plate) -> None:
    has_holes = isinstance(scene, Plate) and bool(scene.unseen.any())
    _log.warning(
        "%s: nobody was found in it, so all that differs from the empty scene is kept.%s",
        source,
        " It never shows what is behind its subject; pass `plate` to avoid holes." * has_holes,
    )


def _sizes_of_people(excerpt: Excerpt, people: PersonModel) -> Iterator[float]:
    """For frames spread over the excerpt, the largest person's length as a share of the frame."""
    for number, frame in enumerate(replace(excerpt, most=_FRAMES_SURVEYED)):
        size = largest_person(people, frame)
        # Among many frames of a dog or a car, one may fool a single look.
        yield largest_person(people, frame, multiscale=True) if size and number else size


def _lock_on(matter: Matter, excerpt: Excerpt) -> bool:
    """Align to the first frame that shows the plate's scene; clips often open on a hand."""
    start = excerpt.start
    due = None
    frames = excerpt.clip.timed(start, excerpt.end)
    with closing(frames), suppress(TruncatedError):
        for pixels, time, _ in frames:
            if time > start + _LOOK_AHEAD_SECONDS and due is not None:
                break
            if due is None or time >= due:
                if matter.lock_on(pixels):
                    return True
                due = time + 0.2 + (time - start) / 4
    if due is None:
        raise no_frames_error(excerpt)
    return False
