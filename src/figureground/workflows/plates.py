"""Finding a clip's plate, reading it, and making sure that it shows the clip's scene."""

from contextlib import closing, suppress
from pathlib import Path

from figureground._core.errors import PlateError, TruncatedError, UsageError
from figureground._core.types import Pixels
from figureground.matting import Matter, merge_plate
from figureground.media import Clip, is_image, open_clip
from figureground.workflows.targets import stem_of

_VIDEO_SUFFIXES = frozenset(
    {".3gp", ".avi", ".gif", ".m2ts", ".m4v", ".mkv", ".mov", ".mp4", ".mpg", ".mts", ".mxf"}
    | {".ts", ".webm", ".wmv"}
)
_PLATE_SECONDS = 5
_LOOK_AHEAD_SECONDS = 60


def plates_beside(source: Path) -> list[Path]:
    """The files called NAME_back.* beside NAME.* or NAME_img.*, in any letter case."""
    stem = stem_of(source).casefold()
    folder = source.resolve().parent if source.name in ("", "..") else source.parent
    for name in dict.fromkeys([stem, stem.removesuffix("_img")]):
        named = [path for path in folder.glob("*") if path.stem.casefold() == f"{name}_back"]
        photos = [path for path in named if is_image(path)]
        clips = [path for path in named if path.suffix.lower() in _VIDEO_SUFFIXES or path.is_dir()]
        if photos or clips:
            return sorted(photos or clips)
    return []


def find_plate(source: Path) -> Path:
    """The one plate beside `source`; a photo comes before a clip."""
    found = plates_beside(source)
    if not found:
        raise UsageError(
            f"{source}: has no plate; pass a photo of the empty scene with --plate, or save it "
            f"beside the input as {stem_of(source).removesuffix('_img')}_back.jpg."
        )
    if len(found) > 1:
        names = " and ".join(path.name for path in found)
        raise UsageError(f"{source}: both {names} could be its plate; choose with --plate.")
    return found[0]


def read_plate(path: Path) -> Pixels:
    """A photo as it is, or one picture from the opening seconds of a clip."""
    clip = open_clip(path)
    if clip.is_still:
        return next(iter(clip))
    return merge_plate(frame.pixels for frame in clip.timed(0, _PLATE_SECONDS))


def lock_on(matter: Matter, plate: Path, clip: Clip, start: float, end: float | None) -> None:
    """Align to the first frame that shows the plate's scene; clips often open on a hand."""
    due = None
    frames = clip.timed(start, end)
    with closing(frames), suppress(TruncatedError):
        for pixels, time, _ in frames:
            if time > start + _LOOK_AHEAD_SECONDS and due is not None:
                break
            if due is None or time >= due:
                if matter.lock_on(pixels):
                    return
                due = time + 0.2 + (time - start) / 4
    if due is None:
        span = f"from {start:g} s" + ("" if end is None else f" to {end:g} s")
        raise UsageError(f"{clip.path}: has no readable frame {span}; check --start and --end.")
    raise PlateError(
        f"{plate}: does not show the scene of {clip.path}. The plate is a photo of the same "
        "place without the subject; to put the subject in a new place, use --background."
    )
