"""What the extractor is asked to do."""

import math
from dataclasses import dataclass
from typing import Literal

from figureground._core.errors import UsageError

Preset = Literal["fast", "paper"]


@dataclass(frozen=True)
class Settings:
    """The authors' parameters, with their program's flags, and our switches.

    Attributes
    ----------
    preset
        "paper" follows their program. "fast" takes the flow once at half the size, matches
        corners by Lucas-Kanade, subtracts the camera's motion from the flow, and places
        patches to four pixels.
    length, stride, patch, cells, temporal_cells, scales, refresh
        -L, -W, -N, -s, -t, -A and -I.
    warp, drop
        Whether descriptors use the flow without the camera's, and whether trajectories that the
        camera made are dropped.
    people
        Whether the person model keeps people out of the camera's estimate; by default if "fast".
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
            raise UsageError(f"preset is fast or paper, not {self.preset!r}.")
        limits = {
            "`length`": (self.length, 1, 300),
            "`stride`": (self.stride, 1, 1000),
            "`patch`": (self.patch, 12, 512),
            "`cells`": (self.cells, 1, min(8, self.patch)),
            "`temporal_cells`": (self.temporal_cells, 1, min(15, self.length)),
            "`scales`": (self.scales, 1, 32),
            "`refresh`": (self.refresh, 1, 10_000),
        }
        for name, (value, least, most) in limits.items():
            if not (isinstance(value, int) and least <= value <= most):
                raise UsageError(
                    f"{name} must be a whole number from {least} to {most}, not {value!r}."
                )

    def sizes(self, width: int, height: int) -> list[tuple[int, int]]:
        """The width and height of each scale; none if the frame is smaller than a patch."""
        factors = (math.sqrt(2) ** scale for scale in range(self.scales))
        return [
            (round(width / f), round(height / f))
            for f in factors
            if min(width, height) / f >= self.patch - 1e-6
        ]
