"""Movement over a short take: of a figure whose parts move apart, and of the camera."""

from typing import NamedTuple

import cv2
import numpy as np

from figureground._core.types import Floats
from figureground.training.composites.canvas import Canvas, grid


class Motion(NamedTuple):
    """Each pixel goes along `flow`, (H, W, 2), as far as each frame's `progress` says."""

    flow: Floats
    progress: Floats
    start: Floats

    @classmethod
    def of(cls, canvas: Canvas, flow: Floats, frames: int) -> Motion:
        """At an uneven speed, which may turn back, and now and then from or to a standstill."""
        speeds = 1 + canvas.rng.normal(0, canvas.log_uniform(0.05, 0.7), frames).cumsum()
        if canvas.sometimes(0.15):
            speeds *= (np.arange(frames) < canvas.rng.integers(frames))[:: canvas.pick([1, -1])]
        progress = speeds.cumsum(dtype=np.float32)
        y, x = grid(canvas.size)
        return cls(flow, progress - progress.mean(), cv2.merge([x, y]))

    def apply(self, image: np.ndarray, frame: int, error: float = 0) -> np.ndarray:
        """The image at one frame, moved by `error` more of a frame's way."""
        places = cv2.scaleAdd(self.flow, float(self.progress[frame] + error), self.start)
        return cv2.remap(image, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)


def body_motion(canvas: Canvas, pace: float, frames: int) -> Motion:
    """A figure that drifts and bends by about `pace` pixels a frame, and may swing a limb."""
    rng = canvas.rng
    flow = canvas.field(canvas.pick([3, 4, 5]), 2) * (pace * rng.uniform(0, 0.6))
    flow = cv2.add(flow, (*(rng.normal(0, pace, 2) * (1, 0.5) * rng.random()), 0, 0))
    if canvas.sometimes(0.35):
        limb = np.clip(canvas.field(5) - 0.5, 0, 1)
        swing = rng.normal(0, canvas.log_uniform(0.3, 4) * canvas.zoom, 2)
        flow += cv2.merge([limb * float(part) for part in swing])
    return Motion.of(canvas, flow, frames)


def camera_motion(canvas: Canvas, pace: float, frames: int) -> Motion:
    """A pan, with the turn of a hand and the shear of a rolling shutter."""
    flow = cv2.add(canvas.field(2, 2) * (0.15 * pace), (*canvas.rng.normal(0, pace, 2), 0, 0))
    return Motion.of(canvas, flow, frames)


def presharpened(image: Floats) -> Floats:
    """Sharpened by as much as `Motion.apply` blurs on average; it may overshoot 0..1."""
    taps = np.array([-0.1, 1.2, -0.1], np.float32)
    return cv2.sepFilter2D(image, -1, taps, taps)
