"""Finding the clips in a folder of many."""

import logging
from collections.abc import Iterable, Sequence
from pathlib import Path

from figureground._core.files import real
from figureground.batch.ledger import FOLDER, Ledger
from figureground.media import is_image
from figureground.media.formats import VIDEO_SUFFIXES
from figureground.workflows.cdnet import is_sequence
from figureground.workflows.targets import PLATE_ENDING

_PICTURES_A_VIDEO = 10  # a preview may lie among frames, and a few stills among clips

_log = logging.getLogger(__name__)


def clips_under(path: Path, output: Path | None = None) -> list[Path]:
    """The videos and folders of frames at any depth of a folder; a clip gives just itself.

    Left out are hidden files, plates, and the results of batches into `output` or a subfolder.
    """
    return _search(path, set(), [Ledger(output)] if output else []) or [path]


def all_clips(inputs: Iterable[Path]) -> list[Path]:
    """`clips_under` for each input in turn."""
    return [clip for path in inputs for clip in clips_under(path)]


def _search(folder: Path, seen: set[Path], ledgers: Sequence[Ledger]) -> list[Path]:
    try:
        entries = sorted(one for one in folder.iterdir() if not one.name.startswith("."))
    except OSError:  # a file, or something for the job to complain of
        return [folder]
    if is_sequence(folder):
        return [folder]
    if seen and (folder / FOLDER).is_dir():
        ledgers = [*ledgers, Ledger(folder)]
    seen.add(real(folder))
    clips, pictures = [], []
    plates = {one.stem.casefold().removesuffix("_img") + PLATE_ENDING for one in entries}
    for entry in entries:
        if entry.stem.casefold() in plates:  # "come_back" is a clip unless "come" lies beside it
            continue
        if is_image(entry):
            pictures.append(entry)
        elif any(ledger.owns(entry) for ledger in ledgers):
            continue
        elif entry.is_dir():
            clips += [] if real(entry) in seen else _search(entry, seen, ledgers)
        elif _is_video(entry):
            clips.append(entry)
    thumbnails = {clip.stem.casefold() for clip in clips if _is_video(clip)}
    frames = [one for one in pictures if one.stem.casefold() not in thumbnails]
    outweigh = len(frames) > sum(_PICTURES_A_VIDEO if _is_video(one) else 1 for one in clips)
    if not outweigh or any(ledger.owns(frames[0]) for ledger in ledgers):
        return clips
    if clips:
        _log.warning(
            "%s: is taken as one clip of %d frames; %s is left out.", folder, len(frames), clips[0]
        )
    return [folder]


def _is_video(path: Path) -> bool:
    return path.suffix.lower() in VIDEO_SUFFIXES
