"""Finding the clips in a folder of many."""

import logging
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from figureground._core.errors import InputError
from figureground._core.files import real
from figureground.batch.ledger import FOLDER, Ledger
from figureground.files.datasets.cdnet import is_sequence
from figureground.files.lists import Labelled, read_list
from figureground.files.plates import plate_stems
from figureground.media import is_image, read_image
from figureground.media.images import list_images
from figureground.media.limits import check_readable
from figureground.media.opening import is_video
from figureground.vision.shots import same_scene

_PICTURES_A_VIDEO = 10  # a preview may lie among frames, and a few stills among clips
_PAIRS_COMPARED = 5  # of neighbouring pictures, to tell frames from an album
_NAMED = 5  # files in a notice

_log = logging.getLogger(__name__)


def clips_under(path: Path, output: Path | None = None) -> list[Path]:
    """The videos and folders of frames at any depth of a folder; a clip gives just itself.

    A folder of unrelated photos gives each photo. Left out are hidden files, photos that are
    plates, and the results of batches into `output` or a subfolder.
    """
    others: list[Path] = []
    clips = _search(path, set(), [Ledger(output)] if output else [], others)
    if others and clips != [path]:
        named = ", ".join(str(one.relative_to(path)) for one in others[:_NAMED])
        more = f" and {len(others) - _NAMED} more" * (len(others) > _NAMED)
        _log.info("%s: left out, as FFmpeg finds no video in them: %s%s.", path, named, more)
    return clips or [path]


def all_clips(inputs: Iterable[Path]) -> list[Path]:
    """`clips_under` for each input in turn."""
    return [clip for path in inputs for clip in clips_under(path)]


def labelled_clips(source: Path) -> list[Labelled]:
    """The clips in a folder of label folders, or in a CSV whose paths are relative to it."""
    check_readable(source)
    if source.is_dir():
        visible = (one for one in sorted(source.iterdir()) if not one.name.startswith("."))
        clips = [
            Labelled(clip, folder.name)
            for folder in filter(Path.is_dir, visible)
            for clip in _search(folder, set(), [], [])
        ]
    else:
        clips = read_list(source)
    if not clips:
        raise InputError(f"{source}: lists no clips; give a folder of named folders, or a CSV.")
    spellings: dict[str, str] = {}  # "Walk" and "walk" are one label
    return [
        one._replace(label=spellings.setdefault(one.label.casefold(), one.label)) for one in clips
    ]


def _search(
    folder: Path, seen: set[Path], ledgers: Sequence[Ledger], others: list[Path]
) -> list[Path]:
    """The clips in `folder`. Files of no known kind are added to `others`."""
    try:
        entries = sorted(one for one in folder.iterdir() if not one.name.startswith("."))
    except OSError:  # a file, or something for the job to complain of
        return [folder]
    if is_sequence(folder):
        return [folder]
    if seen and (folder / FOLDER).is_dir():
        ledgers = [*ledgers, Ledger(folder)]
    seen.add(real(folder))
    clips = []
    pictures = []
    plates = {stem for one in entries for stem in plate_stems(one.stem)}
    for entry in entries:
        if is_image(entry):
            pictures += [] if entry.stem.casefold() in plates else [entry]
        elif any(ledger.owns(entry) for ledger in ledgers):
            continue
        elif entry.is_dir():
            clips += [] if real(entry) in seen else _search(entry, seen, ledgers, others)
        else:
            (clips if is_video(entry) else others).append(entry)
    thumbnails = {clip.stem.casefold() for clip in clips if clip.is_file()}
    frames = [one for one in pictures if one.stem.casefold() not in thumbnails]
    outweigh = len(frames) > sum(_PICTURES_A_VIDEO if one.is_file() else 1 for one in clips)
    if not outweigh or any(ledger.owns(frames[0]) for ledger in ledgers):
        return clips
    if not _are_frames(list_images(folder)):
        return clips + frames
    if clips:
        _log.warning(
            "%s: is taken as one clip of %d frames; %s is left out.", folder, len(frames), clips[0]
        )
    return [folder]


def _are_frames(pictures: list[Path]) -> bool:
    """Whether pictures follow one another, as the frames of a video do and an album's do not."""
    verdicts = []
    for at in range(0, len(pictures) - 1, -(-len(pictures) // _PAIRS_COMPARED)):
        with suppress(InputError):  # the job will name it
            one, other = map(read_image, pictures[at : at + 2])
            verdicts.append(one.shape == other.shape and same_scene(one, other))
    return 2 * sum(verdicts) >= len(verdicts)
