"""Names for the arrays and paths that cross package borders."""

import os
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

type Pixels = NDArray[np.uint8]
type Floats = NDArray[np.float32]
type Mask = NDArray[np.bool_]
type Homography = NDArray[np.float64]
type Box = tuple[int, int, int, int]  # x, y, width, height
type PathLike = str | os.PathLike[str]
type Progress = Callable[[int, float | None], None]  # the count done, and the share if known
