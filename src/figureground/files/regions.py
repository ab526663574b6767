"""The part of a frame that the user cares about."""

import re
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from figureground._core.checks import as_box, as_list, is_single
from figureground._core.errors import InputError, UsageError
from figureground._core.types import Mask, PathLike, Pixels
from figureground.media import read_image
from figureground.vision.shapes import drop_specks, fill_holes

Region = Sequence[float] | PathLike

_PAINT = 40  # levels by which paint differs from the frame; a JPEG's losses are smaller


def parse_box(text: str) -> list[float] | None:
    """The numbers of a box as people type it, 10,20,300,200, or None if `text` is not one."""
    parts = re.split(r"[,;\s]+", text.strip("()[] "))
    is_box = len(parts) == 4 and all(re.fullmatch(r"-?\d+(\.\d*)?", part) for part in parts)
    return [float(part) for part in parts] if is_box else None


def region_file(region: Region | None) -> Path | None:
    """The picture that `region` names, or None for a box."""
    if not isinstance(region, str | Path) or parse_box(str(region)):
        return None
    if not Path(region).is_file():
        raise UsageError(f"{region}: is neither a box X,Y,W,H nor an image; check it.")
    return Path(region)


def region_files(name: str, regions: Region | Sequence[Region]) -> dict[str, Path | None]:
    """For `JobFiles`: the picture of each of the option `name`'s regions."""
    if is_single(regions):
        return {name: region_file(as_list(regions)[0])}
    return {f"{name} {index}": region_file(one) for index, one in enumerate(as_list(regions))}


def read_region(region: Region, height: int, width: int, frame: Pixels | None = None) -> Mask:
    """As a mask: a box, a picture that is light where it is wanted, or paint on `frame`."""
    if file := region_file(region):
        rgba = read_image(file, alpha=True)
        if rgba.shape[:2] != (height, width):
            size = f"{rgba.shape[1]}x{rgba.shape[0]}"
            raise InputError(f"{file}: is {size} but the footage is {width}x{height}; resize it.")
        # Paint on a transparent layer marks the region, whatever its colour.
        level = rgba[..., 3] if rgba[..., 3].min() < 128 else rgba[..., :3].max(2)
        if frame is not None and rgba[..., 3].min() >= 128 and not _is_sheet(level):
            level = _paint_on(frame, rgba[..., :3], file)
        if level.max() == 0:
            raise InputError(f"{file}: marks nothing; paint the region white.")
        return level > level.max() // 2
    x, y, across, down = as_box(
        parse_box(region) if isinstance(region, str) else region, height, width
    )
    mask = np.zeros((height, width), bool)
    mask[y : y + down, x : x + across] = True
    return mask


def _is_sheet(level: Pixels) -> bool:
    """Whether nearly all is black or as light as can be."""
    return bool(np.mean((level < _PAINT) | (level > int(level.max()) - _PAINT)) > 0.97)


def _paint_on(frame: Pixels, painted: Pixels, file: Path) -> Pixels:
    differs = cv2.absdiff(frame, painted).max(2) > _PAINT
    if differs.mean() > 0.5:
        raise InputError(
            f"{file}: is not a mask, nor the first frame with paint on it; paint on that frame, "
            "or in white on black."
        )
    speck = differs.size / 2000
    return fill_holes(drop_specks(differs, speck), speck).view(np.uint8)
