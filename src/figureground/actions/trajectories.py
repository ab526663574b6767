"""Finished trajectories: the tests that they must pass, and their arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from figureground._core.jit import kernel
from figureground._core.types import Floats, Pixels
from figureground.actions.histograms import BINS

DESCRIPTORS = ("shape", "hog", "hof", "mbhx", "mbhy")
KEPT, INVALID, BY_CAMERA = range(3)

# Those of the authors' program, in pixels.
_LEAST_VARIANCE = 3  # of the points; a trajectory with less is static
_MOST_VARIANCE = 50**2  # and one with more is erratic
_JUMP = 20  # a longer step is a jump, if it is also...
_JUMP_SHARE = 0.7  # ...this share of the whole length
_CAMERA_STEP = 1  # if no step is longer once the camera's motion is out, the camera made it


@dataclass(frozen=True, eq=False)
class Trajectories:
    """N trajectories, by end frame and then scale. All but `frame` are float32.

    Attributes
    ----------
    frame, scale
        (N,): the frame of the last point, from 0, and the factor by which its scale is shrunk.
    points
        (N, L + 1, 2): the tracked x and y, in the frame's own pixels.
    shape, hog, hof, mbhx, mbhy
        (N, 30), (N, 96), (N, 108), (N, 96) and (N, 96) with the default settings.
    """

    frame: NDArray[np.int32]
    scale: Floats
    points: Floats
    shape: Floats
    hog: Floats
    hof: Floats
    mbhx: Floats
    mbhy: Floats

    def __len__(self) -> int:
        return len(self.frame)

    def __getitem__(self, which: Any) -> Trajectories:
        """Those that a slice, indices or a bool array picks."""
        return Trajectories(*(array[which] for array in vars(self).values()))

    @classmethod
    def joined(cls, parts: Sequence[Trajectories]) -> Trajectories:
        """One or more results as one."""
        return cls(
            *(np.concatenate([getattr(one, field.name) for one in parts]) for field in fields(cls))
        )

    def mirrored(self) -> Trajectories:
        """With the descriptors of the mirror image, for 2x2 cells; the points stay as they are."""
        parts = [self.shape * np.resize(np.array([-1, 1], self.shape.dtype), self.shape.shape[1])]
        for name in DESCRIPTORS[1:]:
            # The flow's x changes its sign too, which turns its gradient round.
            bins = [*((0 if name == "mbhx" else 4) - np.arange(8)) % 8, 8][: 8 + (name == "hof")]
            rows = getattr(self, name)
            places = np.arange(rows.shape[1]).reshape(-1, 2, 2, len(bins))
            parts.append(rows[:, places[:, ::-1][..., bins].ravel()])
        return Trajectories(self.frame, self.scale, self.points, *parts)

    def table(self, width: int, height: int, first: int, count: int) -> Floats:
        """The rows that the authors' program prints: float32 (N, 436) with the default settings.

        Positions and times are given as shares of a clip of `count` frames, each `width` by
        `height`, whose numbers begin at `first`.
        """
        middle = self.points.mean(1)
        steps = np.diff(self.points, axis=1)
        time = (self.frame - steps.shape[1] / 2 - first) / count
        place = np.column_stack([middle / (width, height), time]).clip(0, 0.999)
        length = np.hypot(steps[..., 0], steps[..., 1]).sum(1)
        header = np.column_stack(
            [self.frame, middle, self.points.std(1), length, self.scale, place]
        )
        return np.hstack([header, *(getattr(self, name) for name in DESCRIPTORS)], dtype=np.float32)


def from_histograms(
    frame: int, scale: Floats, points: Floats, steps: Floats, histograms: Floats
) -> Trajectories:
    """The descriptors of what trackers hold, with points and steps in the frame's own pixels."""

    def flat(array: Floats) -> Floats:
        return array.reshape(len(array), int(np.prod(array.shape[1:])))

    length = np.hypot(steps[..., 0], steps[..., 1]).sum(1, keepdims=True) + np.float32(1e-12)
    bins = np.s_[:8], [*range(8, 16), BINS - 1], np.s_[16:24], np.s_[24:32]
    parts = (flat(histograms[..., some]) for some in bins)
    frames = np.full(len(scale), frame, np.int32)
    return Trajectories(frames, scale, points, flat(steps) / length, *parts)


@kernel
def classify_trajectories(points: Floats, steps: Floats) -> Pixels:
    """KEPT; INVALID if static, erratic or with a jump; or BY_CAMERA if no warped step is long."""
    kinds = np.empty(len(points), np.uint8)
    count = points.shape[1]
    for index in range(len(points)):
        variance = longest = length = warped_square = 0.0
        for axis in range(2):
            total = squares = 0.0
            for i in range(count):
                offset = points[index, i, axis] - points[index, 0, axis]
                total += offset
                squares += offset * offset
            variance = max(variance, squares / count - (total / count) ** 2)
        for i in range(count - 1):
            x = points[index, i + 1, 0] - points[index, i, 0]
            y = points[index, i + 1, 1] - points[index, i, 1]
            step = np.sqrt(x * x + y * y)
            longest = max(longest, step)
            length += step
            warped_square = max(warped_square, steps[index, i, 0] ** 2 + steps[index, i, 1] ** 2)
        has_jump = longest > _JUMP and longest > _JUMP_SHARE * length
        if variance < _LEAST_VARIANCE or variance > _MOST_VARIANCE or has_jump:
            kinds[index] = INVALID
        else:
            kinds[index] = KEPT if warped_square > _CAMERA_STEP**2 else BY_CAMERA
    return kinds
