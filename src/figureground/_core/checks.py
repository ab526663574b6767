"""Checks of arguments, made once at the public boundary."""

import os
from collections.abc import Iterable, Iterator
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from figureground._core.errors import UsageError
from figureground._core.types import Box, Floats, Mask, PathLike, Pixels

_IN_WORDS: dict[type, str] = {Real: "a number", Iterable: "a list or a clip"}


def check_type(value: object, kind: type, name: str, *, optional: bool = False) -> None:
    """Refuse what is no instance of `kind`."""
    if not (isinstance(value, kind) or (optional and value is None)):
        wanted = _IN_WORDS.get(kind, f"a {kind.__name__}")
        raise UsageError(f"`{name}` must be {wanted}, not {type(value).__name__}.")


def check_path(path: object) -> None:
    """Refuse a model's `path` that is neither a path nor None."""
    if not isinstance(path, str | os.PathLike | None):
        raise UsageError(f"`path` must name a model's file, not be a {type(path).__name__}.")


def as_probability(values: object, name: str) -> Floats:
    """float32 (H, W) in 0..1, from floats, bools, or integers in 0..1 or 0..255."""
    array = np.asarray(values)
    if array.ndim == 2 and array.size and array.dtype.kind in "biuf":
        white = white_level(array) if array.dtype.kind in "iu" else 1
        # Resampling can leave a probability a rounding error beyond its range.
        if array.min() >= -1e-3 and array.max() <= 1.001 * white:
            return np.divide(array, white, dtype=np.float32, order="C")
    raise UsageError(
        f"`{name}` must be (H, W), of bool, floats from 0 to 1 or integers from 0 to 255, "
        f"not {array.dtype} {array.shape}."
    )


def as_frame(image: object, name: str) -> Pixels:
    """An RGB uint8 (H, W, 3) array in the one memory layout that kernels are compiled for."""
    if not isinstance(image, np.ndarray):
        raise UsageError(
            f"`{name}` must be an RGB uint8 array, not {type(image).__name__}; "
            "figureground.media.read_image reads one from a file."
        )
    if image.dtype != np.uint8 or image.ndim != 3 or image.shape[2] != 3 or image.size == 0:
        raise UsageError(
            f"`{name}` must be RGB uint8 of shape (H, W, 3), not {image.dtype} {image.shape}."
        )
    return np.require(image, requirements=["C", "W", "E"])


def as_image(image: object, name: str) -> Pixels:
    """Gray, RGB or RGBA as uint8, from that or from bools or floats in 0..1."""
    array = np.asarray(image)
    has_layout = array.size and array.ndim in (2, 3) and array.shape[2:] in ((), (3,), (4,))
    if has_layout and array.dtype == np.uint8:
        return array
    if has_layout and array.dtype.kind in "bf" and 0 <= array.min() <= array.max() <= 1:
        return np.rint(255 * array).astype(np.uint8)
    raise UsageError(
        f"`{name}` must be (H, W), (H, W, 3) or (H, W, 4), of uint8, bool or floats from 0 to 1, "
        f"not {array.dtype} {array.shape}."
    )


def as_mask(mask: object, shape: tuple[int, ...], name: str) -> Mask:
    """A bool array of `shape`, true where `mask` is not zero."""
    array = np.asarray(mask)
    if array.shape != shape or array.dtype.kind not in "biu":
        raise UsageError(
            f"`{name}` must be bool of shape {shape}, not {array.dtype} {array.shape}."
        )
    return np.require(array, bool, ["C", "W", "E"])


def white_level(mask: np.ndarray) -> int:
    """The value of a mask's foreground: some tools write 0 and 1, and others 0 and 255."""
    return 255 if mask.max() > 1 else 1


def as_box(box: object, height: int, width: int) -> Box:
    """The part of (x, y, w, h) that lies in the image; a negative w or h reaches back."""
    try:
        x, y, across, down = np.asarray(box, float).tolist()
        left, right = sorted(min(max(round(edge), 0), width) for edge in (x, x + across))
        top, bottom = sorted(min(max(round(edge), 0), height) for edge in (y, y + down))
    except (TypeError, ValueError, OverflowError) as error:
        raise UsageError(f"a box is four numbers, x, y, width and height, not {box!r}.") from error
    if left == right or top == bottom:
        raise UsageError(
            f"the box {x:g},{y:g},{across:g},{down:g} holds no pixel of the {width}x{height} "
            "picture; it is x, y, width and height, in pixels."
        )
    return left, top, right - left, bottom - top


def as_paths(paths: PathLike | Iterable[PathLike]) -> list[Path]:
    """One path, or one or more, as a list."""
    listed = [*map(Path, [paths] if isinstance(paths, str | os.PathLike) else paths)]
    if not listed:
        raise UsageError("there are no inputs; name one or more.")
    return listed


def is_single(values: object) -> bool:
    """For an option that may be repeated: whether this is one value, such as a box or a name."""
    return not isinstance(values, list | tuple) or (bool(values) and isinstance(values[0], Real))


def as_list(values: Any) -> list[Any]:
    """The values of an option that may be repeated."""
    return [values] if is_single(values) else list(values)


def check_same_size(frame: Pixels, shape: tuple[int, ...]) -> None:
    """Refuse a frame whose size is not that of the frames before it."""
    if frame.shape[:2] != shape[:2]:
        raise UsageError(
            f"the frame is {frame.shape[1]}x{frame.shape[0]} but those before it were "
            f"{shape[1]}x{shape[0]}; resize it, or start afresh for other footage."
        )


def check_reiterable(frames: object) -> None:
    """Refuse footage that a two-pass method could read only once."""
    if isinstance(frames, Iterator | str) or not isinstance(frames, Iterable):
        raise UsageError(
            f"frames are read more than once, so they cannot be a {type(frames).__name__}; "
            "pass a list, or a clip from figureground.media.open_clip."
        )
