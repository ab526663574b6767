"""Checks of arguments, made once at the public boundary."""

import numpy as np

from figureground._core.errors import UsageError
from figureground._core.types import Pixels


def as_frame(image: object, name: str) -> Pixels:
    """An RGB uint8 (H, W, 3) array in the one memory layout that kernels are compiled for."""
    if not isinstance(image, np.ndarray):
        raise UsageError(
            f"{name} must be an RGB uint8 array, not {type(image).__name__}; "
            "figureground.media.read_image reads one from a file."
        )
    if image.dtype != np.uint8 or image.ndim != 3 or image.shape[2] != 3 or image.size == 0:
        raise UsageError(
            f"{name} must be RGB uint8 of shape (H, W, 3), not {image.dtype} {image.shape}."
        )
    return np.require(image, requirements=["C", "W", "E"])
