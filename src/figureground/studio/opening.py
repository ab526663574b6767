"""Making a document of a file."""

import logging
import math
from contextlib import closing
from pathlib import Path

from figureground._core.errors import InputError, UsageError
from figureground._core.types import Pixels
from figureground.files.plates import find_plate
from figureground.media import Clip, is_image, open_clip, write_image
from figureground.media.limits import check_readable
from figureground.media.opening import is_video
from figureground.studio.documents import Document, Record, Shelf, copy_in
from figureground.studio.messages import worded_for_page
from figureground.studio.pictures import fitted
from figureground.studio.playhead import Playhead
from figureground.studio.settings import Settings

_THUMBNAIL_SIDE = 320  # pixels

_log = logging.getLogger(__name__)


def open_path(shelf: Shelf, path: Path, threads: int) -> Document:
    """The document of a file on this computer. A new clip gets the plate that lies beside it."""
    check_readable(path)
    with shelf.incoming() as incoming:
        copy_in(
            path, incoming.place_for_source(path.resolve().name if path.is_dir() else path.name)
        )
        with worded_for_page(incoming):
            record = examine(incoming, threads)
        if record.kind == "clip" and (plate := _plate_beside(path)):
            record.settings.plate = incoming.attach_copy(plate)
            record.found_plate = plate.name
        incoming.write(record)
        return shelf.shelve(incoming)


def examine(incoming: Document, threads: int) -> Record:
    """The first record of a document that has only its source. Its thumbnail is written too."""
    clip = open_footage(incoming.source, threads)
    record = Record(
        name=clip.path.name,
        kind="photo" if clip.is_still else "clip",
        width=clip.width,
        height=clip.height,
        settings=Settings(format="png" if clip.is_still else "webm"),
    )
    record.settings.drawing.size = clip.width, clip.height
    write_image(incoming.thumbnail, fitted(_first_frame(clip), _THUMBNAIL_SIDE))
    if not clip.is_still:
        with closing(Playhead(clip)) as playhead:
            last = playhead.go_to(math.inf)
        if last.time == 0:
            raise InputError(f"{clip.path}: holds a single picture; save it as PNG or JPEG.")
        record.seconds = float(last.time + last.duration)
        record.rate = float(clip.rate)
    return record


def open_footage(path: Path, threads: int = 1) -> Clip:
    """`open_clip`, for a file that may be anything that the user has dropped."""
    if not (path.is_dir() or is_image(path) or is_video(path)):
        raise InputError(f"{path}: is not a photo or a video; choose one of those.")
    return open_clip(path, threads=threads)


def _first_frame(clip: Clip) -> Pixels:
    with closing(clip.timed()) as frames:
        return next(frames).pixels


def _plate_beside(path: Path) -> Path | None:
    try:
        return find_plate(path)
    except UsageError:
        _log.warning("%s: several files could be its plate; choose one in the page.", path)
        return None
