"""The part of a frame that the user cares about."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from figureground._core.checks import as_box
from figureground._core.errors import InputError, UsageError
from figureground._core.types import Mask, PathLike
from figureground.media import read_image

Region = Sequence[float] | PathLike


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
        raise UsageError(f"{region}: `region` takes X,Y,W,H or a mask image, and this is neither.")
    return Path(region)


def read_region(region: Region, height: int, width: int) -> Mask:
    """A box, or a picture that is light where it is wanted, as a mask."""
    if file := region_file(region):
        rgba = read_image(file, alpha=True)
        if rgba.shape[:2] != (height, width):
            size = f"{rgba.shape[1]}x{rgba.shape[0]}"
            raise InputError(f"{file}: is {size} but the footage is {width}x{height}; resize it.")
        # Paint on a transparent layer marks the region, whatever its colour.
        level = rgba[..., 3] if rgba[..., 3].min() < 128 else rgba[..., :3].max(2)
        if level.max() == 0:
            raise InputError(f"{file}: marks nothing; paint the region white.")
        return level > level.max() // 2
    x, y, across, down = as_box(
        parse_box(region) if isinstance(region, str) else region, height, width
    )
    mask = np.zeros((height, width), bool)
    mask[y : y + down, x : x + across] = True
    return mask
