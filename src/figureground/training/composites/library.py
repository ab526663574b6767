"""Folders of cut-outs and backgrounds, split for validation and cached at several sizes."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from figureground._core.errors import InputError
from figureground._core.threads import map_ahead
from figureground._core.types import Pixels
from figureground.media import is_image, read_image

_LONGEST_SIDE = 1280
_CACHED_PICTURES = 2048  # of each kind, in each process; a large one takes 6 MB
_VALIDATION_BACKGROUND_EVERY = 10
_VALIDATION_PHOTO_EVERY = 50


@dataclass(frozen=True)
class Library:
    """The files that composites are made of."""

    cutouts: list[Path]
    backgrounds: list[Path]
    photos: Sequence[tuple[Path, Path]] = ()  # each with its label

    @cached_property
    def cutouts_by_folder(self) -> list[list[Path]]:
        return _by_folder(self.cutouts)


class Cutout(NamedTuple):
    """A subject as a pyramid of premultiplied RGBA, with (x, y) points of its outline."""

    pyramid: list[Pixels]
    outline: NDArray[np.int64]


def split_library(
    foregrounds: Sequence[Path],
    backgrounds: Sequence[Path],
    hold_out: int,
    photos: Sequence[tuple[Path, Path]] = (),
) -> tuple[Library, Library]:
    """Training and validation files.

    Validation takes the first `hold_out` cut-outs of each folder by name, every tenth
    background and every fiftieth photo. It also takes the photos named like those cut-outs, which
    show the same people.
    """
    by_folder = _by_folder(pictures_in(foregrounds))
    trained = [path for paths in by_folder for path in paths[hold_out:]]
    held = [path for paths in by_folder for path in paths[:hold_out]]
    if not trained:
        raise InputError(
            f"{foregrounds[0]}: no cut-out is left for training after holding out {hold_out} of "
            "each folder; add more or lower `hold_out`."
        )
    scenes = pictures_in(backgrounds)
    if len(scenes) < 2:
        raise InputError(f"{backgrounds[0]}: training needs at least two backgrounds; add more.")
    held_scenes = scenes[::_VALIDATION_BACKGROUND_EVERY]
    names = {path.stem for path in held}
    held_photos = held_out_photos(photos) | {pair for pair in photos if pair[0].stem in names}
    return (
        Library(trained, sorted({*scenes} - {*held_scenes}), sorted({*photos} - held_photos)),
        Library(held, held_scenes, sorted(held_photos)),
    )


def held_out_photos(photos: Sequence[tuple[Path, Path]]) -> set[tuple[Path, Path]]:
    return {*photos[_VALIDATION_PHOTO_EVERY - 1 :: _VALIDATION_PHOTO_EVERY]}


def _by_folder(paths: Sequence[Path]) -> list[list[Path]]:
    by_folder = defaultdict(list)
    for path in paths:
        by_folder[path.parent].append(path)
    return list(by_folder.values())


def check_library(library: Library, threads: int) -> None:
    """Read every file once, so that a bad one stops the run now and not hours in."""
    cutouts = map_ahead(lambda path: load_cutout.__wrapped__(path, False), library.cutouts, threads)
    for _ in chain(cutouts, map_ahead(read_image, library.backgrounds, threads)):
        pass


@lru_cache(_CACHED_PICTURES)
def load_cutout(path: Path, clean: bool) -> Cutout:
    """Read an RGBA picture of a subject, with the colour of its rim replaced if `clean`."""
    rgba = _limit_size(read_image(path, alpha=True))
    rgba = cv2.cvtColor(_clean_rim(rgba) if clean else rgba, cv2.COLOR_RGBA2mRGBA)
    return _outlined(rgba, f"{path}: is not a cut-out; it needs transparent and opaque parts.")


def _outlined(rgba: Pixels, complaint: str) -> Cutout:
    solid = (rgba[..., 3] > 127).astype(np.uint8)
    outline = np.argwhere(cv2.morphologyEx(solid, cv2.MORPH_GRADIENT, np.ones((3, 3))))
    if len(outline) == 0:
        raise InputError(complaint)
    return Cutout(_pyramid(rgba), outline[::3, ::-1].copy())


@lru_cache(_CACHED_PICTURES)
def load_background(path: Path) -> list[Pixels]:
    """Read a photo as a pyramid."""
    return _pyramid(_limit_size(read_image(path)))


def pictures_in(folders: Sequence[Path]) -> list[Path]:
    """The visible images of these folders and of those inside them."""
    found: set[Path] = set()
    for folder in folders:
        inside = [p for p in folder.rglob("*") if is_image(p) and not p.name.startswith(".")]
        if not inside:
            raise InputError(f"{folder}: is not a folder with images in it.")
        found.update(path.absolute() for path in inside)
    return sorted(found)


def _clean_rim(rgba: Pixels) -> Pixels:
    """Spread the subject's inner colour over its rim.

    Cut-outs keep some of their old backdrop there, and a network that learns to call that
    foreground draws halos.
    """
    core = cv2.erode((rgba[..., 3] > 240).view(np.uint8), np.ones((7, 7))).astype(np.float32)
    colour = rgba.astype(np.float32)
    colour[..., 3] = 1
    inner = colour * core[..., None]
    spread = 1e-6 * colour + cv2.blur(inner, (7, 7)) + 0.02 * cv2.blur(inner, (31, 31))
    spread += 1e-3 * cv2.blur(inner, (91, 91))
    cleaned = cv2.blendLinear(colour, spread / spread[..., 3:], core, 1 - core)
    return np.dstack([cv2.convertScaleAbs(cleaned)[..., :3], rgba[..., 3]])


def _limit_size(image: Pixels) -> Pixels:
    scale = min(1.0, _LONGEST_SIDE / max(image.shape))
    return cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def _pyramid(image: Pixels) -> list[Pixels]:
    levels = [image]
    while min(levels[-1].shape[:2]) >= 16:
        levels.append(cv2.resize(levels[-1], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
    return levels
