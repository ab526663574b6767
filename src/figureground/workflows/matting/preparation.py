"""Finding a clip's plate, reading it, and making sure that it shows the clip's scene."""

import logging
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np

from figureground._core.caching import cached_by_file
from figureground._core.errors import InputError, PlateError, TruncatedError, UsageError
from figureground._core.types import Pixels
from figureground.background import Plate
from figureground.files.targets import PLATE_ENDING, stem_of
from figureground.matting import Matter, MattingModel, merge_plate
from figureground.media import Excerpt, is_image, open_clip
from figureground.media.opening import is_video
from figureground.vision import PersonModel
from figureground.vision.people.regions import LARGE, largest_person
from figureground.workflows.plate import estimate

_FRAMES_SURVEYED, _FRAMES_OF_A_PLATE = 24, 6
_SOON = 1  # seconds
_STEADY = 0.7
_PLATE_SECONDS = 5
_LOOK_AHEAD_SECONDS = 60

_log = logging.getLogger(__name__)


def plates_beside(source: Path) -> list[Path]:
    """The files called NAME_back.* beside NAME.* or NAME_img.*, in any letter case."""
    stem = stem_of(source).casefold()
    folder = source.resolve().parent if source.name in ("", "..") else source.parent
    for name in dict.fromkeys([stem, stem.removesuffix("_img")]):
        named = _plates_in(folder).get(name + PLATE_ENDING, [])
        photos = [path for path in named if is_image(path)]
        clips = [path for path in named if path.is_dir() or is_video(path)]
        clips = [] if photos else [path for path in clips if not _is_a_take(path)]
        if photos or clips:
            return sorted(photos or clips)
    return []


@cached_by_file
def _plates_in(folder: Path) -> dict[str, list[Path]]:
    """By stem. A batch asks for each of thousands of files in one folder."""
    found: dict[str, list[Path]] = {}
    for path in folder.glob("*_[bB][aA][cC][kK]*"):
        found.setdefault(path.stem.casefold(), []).append(path)
    return found


@cached_by_file
def _is_a_take(path: Path) -> bool:
    """Whether a clip that is named like a plate has someone in it, as walk_back.mp4 may."""
    with suppress(InputError):  # reading it as a plate will name the fault
        frames = Excerpt(open_clip(path), most=_FRAMES_OF_A_PLATE)
        return bool(np.mean([largest_person(PersonModel(), frame) > 0 for frame in frames]) >= 0.5)
    return False


def find_plate(source: Path) -> Path | None:
    """The one plate beside `source`, if any; a photo comes before a clip with nobody in it."""
    found = plates_beside(source)
    if len(found) > 1:
        names = " and ".join(path.name for path in found)
        raise UsageError(f"{source}: both {names} could be its plate; choose with --plate.")
    return found[0] if found else None


def read_plate(path: Path) -> Pixels:
    """A photo as it is, or one picture from the opening seconds of a clip."""
    clip = open_clip(path)
    if clip.is_still:
        return next(iter(clip))
    return merge_plate(frame.pixels for frame in clip.timed(0, _PLATE_SECONDS))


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
        # The network needs no help with a large person, and reading the clip twice is slow.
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
            "--background."
        )
    return make()


def _own_plate(excerpt: Excerpt, threads: int, people: PersonModel) -> Plate | None:
    """None where nothing moves or the camera travels, for then the footage has no plate."""
    found = estimate(excerpt, threads, people=people)
    return found if found.visited.any() and found.steadiness > _STEADY else None


def _report_nobody(source: Path, scene: Pixels | Plate) -> None:
    has_holes = isinstance(scene, Plate) and bool(scene.unseen.any())
    _log.warning(
        "%s: nobody was found in it, so all that differs from the empty scene is kept.%s",
        source,
        " It never shows what is behind its subject; pass --plate to avoid holes." * has_holes,
    )


def _sizes_of_people(excerpt: Excerpt, people: PersonModel) -> Iterator[float]:
    """For frames spread over the excerpt, the largest person's length as a share of the frame."""
    for number, frame in enumerate(replace(excerpt, most=_FRAMES_SURVEYED)):
        size = largest_person(people, frame)
        # Among many frames of a dog or a car, one may fool a single look.
        yield largest_person(people, frame, closely=True) if size and number else size


def _lock_on(matter: Matter, excerpt: Excerpt) -> bool:
    """Align to the first frame that shows the plate's scene; clips often open on a hand."""
    clip, start, due = excerpt.clip, excerpt.start, None
    frames = clip.timed(start, excerpt.end)
    with closing(frames), suppress(TruncatedError):
        for pixels, time, _ in frames:
            if time > start + _LOOK_AHEAD_SECONDS and due is not None:
                break
            if due is None or time >= due:
                if matter.lock_on(pixels):
                    return True
                due = time + 0.2 + (time - start) / 4
    if due is None:
        raise excerpt.emptiness()
    return False
