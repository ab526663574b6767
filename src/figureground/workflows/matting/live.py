"""Before matting footage that passes only once, and so cannot be surveyed."""

import logging
from contextlib import closing
from pathlib import Path

from figureground._core.errors import PlateError
from figureground.files.plates import read_plate
from figureground.matting import Matter, MattingModel
from figureground.media import Excerpt
from figureground.media.clip import reached
from figureground.media.excerpt import no_frames_error
from figureground.vision import PersonModel

_PATIENCE = 5  # seconds in which a camera must show the plate's scene; many open in black
_PAUSE = 0.2  # seconds between tries, each of which costs as much as several frames

_log = logging.getLogger(__name__)


def live_matter(
    excerpt: Excerpt,
    plate: Path | None,
    *,
    only_people: bool,
    model: MattingModel,
    people: PersonModel,
) -> Matter:
    """A `Matter` that is locked on to `plate`. The frames before it could be are used up."""
    scene = read_plate(plate) if plate else None
    matter = Matter(scene, only_people=only_people, model=model, people=people)
    due = None
    with closing(excerpt.clip.timed(excerpt.start, excerpt.end)) as frames:
        for number, (pixels, time, _) in enumerate(frames):
            if time > excerpt.start + _PATIENCE and due is not None:
                break
            if due is not None and not reached(time, due):
                continue
            if matter.lock_on(pixels):
                if number:
                    _log.warning(
                        "%s: %d frames came before its scene, and are left out.", plate, number
                    )
                return matter
            due = time + _PAUSE
    if due is None:
        raise no_frames_error(excerpt)
    raise PlateError(
        f"{plate}: does not show the scene of the stream's first {_PATIENCE} seconds. The plate is "
        "a photo of the same place without the subject; for a new place, use `background`."
    )
