"""The plate that lies beside a clip: NAME_back.* beside NAME.* or NAME_img.*, in any case."""

from contextlib import suppress
from pathlib import Path

import numpy as np

from figureground._core.caching import cached_by_file
from figureground._core.errors import InputError, UsageError
from figureground._core.types import Pixels
from figureground.files.targets import stem_of
from figureground.matting import merge_plate
from figureground.media import Excerpt, is_image, open_clip
from figureground.media.opening import is_video
from figureground.vision import PersonModel
from figureground.vision.people.regions import largest_person

_FRAMES_CHECKED = 6  # of a clip that is named like a plate
_PLATE_SECONDS = 5  # of a clip of the empty scene


def take_name(stem: str) -> str:
    """The name that a picture shares with its plate and its truth in Background Matting's data."""
    return stem.casefold().removesuffix("_img")


def plate_stems(stem: str) -> list[str]:
    """The stems, in lower case, that the plate of a clip with this stem may have; best first."""
    return [f"{name}_back" for name in dict.fromkeys([stem.casefold(), take_name(stem)])]


def find_plate(source: Path) -> Path | None:
    """The one plate beside `source`, if any; a photo comes before a clip with nobody in it."""
    folder = source.resolve().parent if source.name in ("", "..") else source.parent
    for stem in plate_stems(stem_of(source)):
        named = sorted(_plates_in(folder).get(stem, []))
        found = list(filter(is_image, named)) or list(filter(_is_empty_clip, named))
        if len(found) > 1:
            names = " and ".join(path.name for path in found)
            raise UsageError(f"{source}: both {names} could be its plate; choose with `plate`.")
        if found:
            return found[0]
    return None


def read_plate(path: Path) -> Pixels:
    """A photo as it is, or one picture from the opening seconds of a clip."""
    clip = open_clip(path)
    if clip.is_still:
        return next(iter(clip))
    return merge_plate(frame.pixels for frame in clip.timed(0, _PLATE_SECONDS))


@cached_by_file
def _plates_in(folder: Path) -> dict[str, list[Path]]:
    """By stem. A batch asks for each of thousands of files in one folder."""
    found: dict[str, list[Path]] = {}
    for path in folder.glob("*_[bB][aA][cC][kK]*"):
        found.setdefault(path.stem.casefold(), []).append(path)
    return found


@cached_by_file
def _is_empty_clip(path: Path) -> bool:
    """A second take, such as walk_back.mp4, may be named like a plate but has someone in it."""
    if not (path.is_dir() or is_video(path)):
        return False
    with suppress(InputError):  # reading it as a plate will name the fault
        frames = Excerpt(open_clip(path), most=_FRAMES_CHECKED)
        return bool(np.mean([largest_person(PersonModel(), frame) > 0 for frame in frames]) < 0.5)
    return True
