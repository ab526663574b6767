"""Soft cut-outs from labelled photos: before a plain background, colour says what alpha is."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from figureground._core.threads import map_ahead, opencv_threads, thread_budget
from figureground._core.types import Floats, Mask, Pixels, Progress
from figureground.media import write_image
from figureground.training.composites.canvas import blur, rgb, spread
from figureground.training.composites.library import held_out_photos
from figureground.training.labelling.labels import UNSURE
from figureground.training.people.photos import load_photo
from figureground.vision.boxes import index_around
from figureground.vision.shapes import drop_specks, grow

# Chosen by hand.
_SHORTEST = 190  # pixels
_INSIDE, _OUTSIDE = 2, 4  # pixels from a label's outline, beyond which it is believed
_CONTRAST = 0.15  # between the person and the background, in units of white
_NOISE = 0.3  # of that contrast: how far a plain background strays from its mean
_PLAIN_SHARE = 0.5  # of the outline
_TOUCHED_SHARE = 0.08  # of it, where others may be


def harvest(
    photos: list[tuple[Path, Path]], folder: Path, threads: int | None, progress: Progress
) -> list[Path]:
    """Write into `folder` the cut-outs of the photos not held out, and list it if there are any."""
    photos = sorted({*photos} - held_out_photos(photos))

    def save(pair: tuple[Path, Path]) -> None:
        photo = load_photo(*pair)
        for number, cutout in enumerate(cut_out(photo.pixels, photo.people)):
            path = folder / f"{pair[1].stem}-{number}.png"
            if not path.exists():
                write_image(path, cutout)

    with opencv_threads(1):
        for done, _ in enumerate(map_ahead(save, photos, thread_budget(threads)), 1):
            progress(done, done / len(photos))
    return [folder] if photos and any(folder.glob("*.png")) else []


def cut_out(photo: Pixels, people: Pixels) -> Iterator[Pixels]:
    """As RGBA, each large person in one piece who stands apart, against a plain background."""
    for number in np.setdiff1d(people, [0, UNSURE]):
        if max(cv2.boundingRect((people == number).view(np.uint8))[2:]) < _SHORTEST:
            continue
        box = index_around(people == number, 4 * _OUTSIDE)
        person = people[box] == number
        is_whole = drop_specks(person, 0.98 * np.count_nonzero(person)).any()
        beside = people[box][grow(person, _OUTSIDE) & ~person]
        if is_whole and np.count_nonzero(beside) < _TOUCHED_SHARE * beside.size:
            rgba = _unmixed(photo[box] * np.float32(1 / 255), person)
            if rgba is not None:
                yield cv2.convertScaleAbs(rgba.clip(0, 1), alpha=255)


def _unmixed(image: Floats, person: Mask) -> Floats | None:
    """The person as RGBA, or None if too little of their background is plain."""
    inside = grow(person, -_INSIDE).astype(np.float32)
    outside = (~grow(person, _OUTSIDE)).astype(np.float32)
    band = (inside + outside) == 0
    if not (inside.any() and outside.any()):
        return None
    rim = inside - grow(person, -2 * _INSIDE)
    front = spread(image * rgb(rim), rim, 1.5)
    behind = spread(image * rgb(outside), outside, 3)
    apart = front - behind
    contrast = np.linalg.norm(apart, axis=2) + 1e-4
    noise = np.linalg.norm(spread(np.abs(image - behind) * rgb(outside), outside, 3), axis=2)
    is_plain = (contrast > _CONTRAST) & (noise < _NOISE * contrast)
    if is_plain[band].mean() < _PLAIN_SHARE:
        return None
    mixed = ((image - behind) * apart).sum(2) / contrast**2
    # Neither colour is exact, so the last tenth at each end is noise.
    mixed = np.clip(1.25 * mixed - 0.1, 0, 1)
    labelled = blur(person.astype(np.float32), 0.7)
    # Far from the label's outline, a stray colour is more likely a stripe or a shadow.
    slack = blur(person.astype(np.float32), 2)
    mixed = np.clip(mixed, 3 * slack - 2, 6 * slack)
    alpha = labelled + blur(is_plain.astype(np.float32), 1.5) * (mixed - labelled)
    alpha = np.where(band, alpha.clip(0, 1), inside)
    return np.dstack([(image + rgb(1 - alpha) * apart) * rgb(np.sign(alpha)), alpha])
