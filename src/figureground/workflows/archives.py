"""Finding the clips in a folder of many."""

from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from figureground.media import is_image
from figureground.media.formats import VIDEO_SUFFIXES
from figureground.workflows.cdnet import is_sequence
from figureground.workflows.targets import PLATE_ENDING


def clips_under(path: Path, passed_over: Collection[Path] = ()) -> list[Path]:
    """The videos and folders of frames at any depth of a folder; a clip gives just itself.

    Hidden files are left out, and so are the folders `passed_over`, such as that of the results.
    """
    seen = {one.resolve() for one in passed_over}
    return list(_search(path, seen)) or [path]


def all_clips(inputs: Iterable[Path]) -> list[Path]:
    """`clips_under` for each input in turn."""
    return [clip for path in inputs for clip in clips_under(path)]


def _search(folder: Path, seen: set[Path]) -> Iterator[Path]:
    seen.add(folder.resolve())
    try:
        entries = sorted(one for one in folder.iterdir() if not one.name.startswith("."))
    except OSError:  # a file, or something for the job to complain of
        yield folder
        return
    videos = {one for one in entries if one.suffix.lower() in VIDEO_SUFFIXES}
    folders = {one for one in entries if one.is_dir()}
    names = {one.stem.casefold() for one in videos}
    pictures = [
        one
        for one in entries
        if is_image(one)
        and one.stem.casefold() not in names  # a thumbnail
        and not one.stem.casefold().endswith(PLATE_ENDING)
    ]
    # A preview may lie among frames, and a cover picture among clips.
    if len(pictures) > len(videos | folders) or is_sequence(folder):
        yield folder
        return
    for entry in entries:
        if entry in folders and entry.resolve() not in seen:
            yield from _search(entry, seen)
        elif entry in videos and entry not in folders:
            yield entry
