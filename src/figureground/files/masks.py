"""Reading results and their truth side by side."""

from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

import cv2

from figureground._core.errors import InputError
from figureground._core.types import Pixels
from figureground.files.plates import take_name
from figureground.media import open_clip
from figureground.media.images import list_images
from figureground.vision.colour import has_colour


def paired_frames(result: Path, truth: Path) -> Iterator[tuple[Pixels, Pixels]]:
    """Two folders are paired by name where the names match, and all else in order."""
    for files in _paired_files(result, truth):
        yield from _side_by_side(*files)


def _paired_files(result: Path, truth: Path) -> list[tuple[Path, Path]]:
    if not (result.is_dir() and truth.is_dir()):
        return [(result, truth)]
    found, true = (
        {take_name(path.stem): path for path in list_images(folder)} for folder in (result, truth)
    )
    if not found.keys() & true.keys():
        return [(result, truth)]
    if alone := sorted(found.keys() ^ true.keys()):
        raise InputError(
            f"{(found | true)[alone[0]]}: has no partner of that name in the other folder; "
            "give both folders the same names."
        )
    return [(found[name], true[name]) for name in true]


def _side_by_side(result: Path, truth: Path) -> Iterator[tuple[Pixels, Pixels]]:
    for index, (found, true) in enumerate(zip_longest(gray_frames(result), gray_frames(truth))):
        if found is None or true is None:
            short, long = (result, truth) if found is None else (truth, result)
            raise InputError(f"{short}: has {index} frames but {long} has more; they must match.")
        if found.shape != true.shape:
            sizes = [f"{one.shape[1]}x{one.shape[0]}" for one in (found, true)]
            raise InputError(f"{result}: is {sizes[0]} but {truth} is {sizes[1]}; they must match.")
        yield found, true


def gray_frames(path: Path) -> Iterator[Pixels]:
    """The alpha channel of each frame or, if the footage is opaque, its gray level."""
    transparent = False
    for frame in open_clip(path).timed(alpha=True):
        green, alpha = (cv2.extractChannel(frame.pixels, at) for at in (1, 3))
        transparent = transparent or alpha.min() < 255
        if not transparent and has_colour(frame.pixels):
            raise InputError(
                f"{path}: is a colour picture without transparency, not a matte or mask; "
                "make it with the option for masks, and no background or overlay."
            )
        yield alpha if transparent else green
