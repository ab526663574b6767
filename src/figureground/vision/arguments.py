"""Checks of the arguments that the calls of `vision`, `matting` and `background` share."""

import os
from collections.abc import Iterable
from numbers import Real

import numpy as np

from figureground._core.checks import white_level
from figureground._core.errors import UsageError
from figureground._core.types import Floats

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
