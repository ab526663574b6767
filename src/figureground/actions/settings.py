"""What the extractor is asked to do."""

import math
from dataclasses import dataclass
from typing import Literal

from figureground._core.errors import UsageError

Preset = Literal["fast", "paper"]


@dataclass(frozen=True)
class Settings:
    """The authors' parameters, with their program's flags, and our switches.

    Parameters
    ----------
    preset
        "paper" follows their program. "fast" takes the flow once at half the size, matches
        corners by Lucas-Kanade, subtracts the camera's motion from the flow, and places
        patches to four pixels.
    length
        The steps of a trajectory; the authors' -L.
    stride, refresh
        The pixels (-W) and the frames (-I) between sampled points.
    patch, cells, temporal_cells
        The side in pixels of the patch that is described (-N), its cells a side (-s), and its
        cells in time (-t).
    scales
        The most spatial scales (-A), each smaller by the square root of 2.
    warp, drop
        Whether descriptors use the flow without the camera's, and whether trajectories that the
        camera made are dropped.
    people
        Whether the person model keeps people out of the camera's estimate; by default if "fast".

    Examples
    --------
    >>> Settings("paper", length=10).patch
    32
    """

    preset: Preset = "fast"
    length: int = 15
    stride: int = 5
    patch: int = 32
    cells: int = 2
    temporal_cells: int = 3
    scales: int = 8
    refresh: int = 1
    warp: bool = True
    drop: bool = True
    people: bool | None = None

    def __post_init__(self) -> None:
        if self.preset not in ("fast", "paper"):
            raise UsageError(f"`preset` is fast or paper, not {self.preset!r}.")
        self._check("length", 1, 300)
        self._check("stride", 1, 1000)
        self._check("patch", 12, 512)
        self._check("cells", 1, 8)
        self._check("temporal_cells", 1, min(15, self.length))
        self._check("scales", 1, 32)
        self._check("refresh", 1, 10_000)

    def _check(self, name: str, least: int, most: int) -> None:
        value = getattr(self, name)
        if not (isinstance(value, int) and least <= value <= most):
            raise UsageError(
                f"`{name}` must be a whole number from {least} to {most}, not {value!r}."
            )


def scale_sizes(settings: Settings, width: int, height: int) -> list[tuple[int, int]]:
    """The width and height of each scale; none if the frame is smaller than a patch."""
    factors = (math.sqrt(2) ** scale for scale in range(settings.scales))
    return [
        (round(width / factor), round(height / factor))
        for factor in factors
        if min(width, height) / factor >= settings.patch - 1e-6
    ]
