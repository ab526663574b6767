"""Names for the arrays and paths that cross package borders."""

import os
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Pixels: TypeAlias = NDArray[np.uint8]
Floats: TypeAlias = NDArray[np.float32]
Mask: TypeAlias = NDArray[np.bool_]
Homography: TypeAlias = NDArray[np.float64]
Box: TypeAlias = tuple[int, int, int, int]  # x, y, width, height
PathLike: TypeAlias = str | os.PathLike[str]
Progress: TypeAlias = Callable[[int, float | None], None]  # the count done, and the share if known
