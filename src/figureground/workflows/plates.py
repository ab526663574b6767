"""Finding a clip's plate, reading it, and making sure that it shows the clip's scene."""

from contextlib import closing, suppress
from functools import partial
from pathlib import Path

import numpy as np

from figureground._core.caching import cached_by_file
from figureground._core.errors import PlateError, TruncatedError, UsageError
from figureground._core.types import Pixels
from figureground.background import Plate
from figureground.matting import Matter, MattingModel, merge_plate
from figureground.media import Excerpt, is_image, open_clip
from figureground.media.formats import VIDEO_SUFFIXES
from figureground.vision import PersonModel
from figureground.workflows.plate import estimate
from figureground.workflows.targets import PLATE_ENDING, stem_of

_HOLE = 0.005  # of the picture
_STEADY = 0.7
_PLATE_SECONDS = 5
_LOOK_AHEAD_SECONDS = 60


def plates_beside(source: Path) -> list[Path]:
    """The files called NAME_back.* beside NAME.* or NAME_img.*, in any letter case."""
    stem = stem_of(source).casefold()
    folder = source.resolve().parent if source.name in ("", "..") else source.parent
    for name in dict.fromkeys([stem, stem.removesuffix("_img")]):
        named = _plates_in(folder).get(name + PLATE_ENDING, [])
        photos = [path for path in named if is_image(path)]
        clips = [path for path in named if path.suffix.lower() in VIDEO_SUFFIXES or path.is_dir()]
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


def find_plate(source: Path) -> Path | None:
    """The one plate beside `source`, if any; a photo comes before a clip."""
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
    model: MattingModel | None = None,
    people: PersonModel | None = None,
) -> Matter:
    """A `Matter` that is locked on to `plate`, or else to what the footage shows of its scene."""
    make = partial(Matter, only_people=only_people, model=model, people=people)
    if plate:
        matter = make(read_plate(plate))
        if not _lock_on(matter, excerpt):
            raise PlateError(
                f"{plate}: does not show the scene of {excerpt.clip.path}. The plate is a photo of "
                "the same place without the subject; to put the subject in a new place, use "
                "--background."
            )
        return matter
    if not excerpt.clip.is_still:
        found = estimate(excerpt, threads)
        # Where nothing moves, or the camera travels, the footage has no plate of its own.
        is_usable = found.visited.any() and found.steadiness > _STEADY
        # The user's masks know better than our person model where its holes are.
        if is_usable and not (has_masks and found.unseen.any()):
            if not only_people:
                _check_fillable(found, excerpt.clip.path, people or PersonModel())
            matter = make(found)
            if _lock_on(matter, excerpt):
                return matter
    return make()


def _check_fillable(plate: Plate, source: Path, people: PersonModel) -> None:
    """A subject that the footage never sees past must be a person."""
    hidden = plate.unseen.mean()
    if hidden > _HOLE and np.quantile(people.probability(plate.image)[plate.unseen], 0.9) < 0.5:
        raise PlateError(
            f"{source}: never shows what is behind its subject ({hidden:.1%} of the picture), "
            "which does not look like a person and would be full of holes; pass a photo of the "
            "empty scene with --plate, or use --only-people."
        )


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
