"""What a subtractor knows of each pixel's background, and how it learns more."""

import cv2
import numpy as np

from figureground._core.jit import kernel
from figureground._core.types import Floats, Mask, Pixels
from figureground.background.model.change import UNSEEN

# Chosen by hand. A rate is the share of a running average that one frame replaces.
FIRST_SPREAD = 4.0  # levels
_LEAST_SPREAD = 0.5  # levels
_RATE = 0.02
_EXPIRED_RATE = 0.15  # under a figure whose time is used up
_GHOST_RATE = 0.4
_EVIDENCE_RATE = 0.25
_SPREAD_RATE = 0.1  # at the most
_HIDDEN_SPREAD_RATE = 0.002  # under a figure
_FIGURE = 0.3  # the probability from which a pixel is not learned
_FIGURE_EVIDENCE = 0.05  # the same, as a running average
_GHOST_EVIDENCE = -0.3
_UNCERTAINTY_COST = 100  # how much faster time is used up, times the squared uncertainty
_MOST_TIME_USED = 1.5  # of the patience
_TIME_REGAINED = 0.02  # of the patience, in each frame with no figure
_MARGIN = np.ones((5, 5), np.uint8)  # the blurred rim of a figure is not learned either


class RunningAverage:
    """The mean and spread of the background, learned only where no figure hides it.

    `planes` holds, for each pixel: the spread; the frames learned; the recent evidence of a figure
    in the frame (positive) or of a ghost in the mean (negative); and the share of its time that a
    figure has used up.
    """

    def __init__(
        self, image: Pixels, spread: Floats | float = FIRST_SPREAD, age: float = 1
    ) -> None:
        self.mean = image.astype(np.float32)
        self.plate = image.copy()
        self.planes = np.zeros((4, *image.shape[:2]), np.float32)
        self.planes[0] = spread
        self.planes[1] = age

    @property
    def spread(self) -> Floats:
        return self.planes[0]

    def expire(self, figures: Mask, share: float) -> None:
        """Use up a share of the time that some figures may stay."""
        cv2.add(self.planes[3], share, self.planes[3], cv2.dilate(figures.view(np.uint8), _MARGIN))

    def learn(
        self,
        unlit: Pixels,
        distances: Pixels,
        motion: Floats,
        probabilities: Pixels,
        patience: float,
    ) -> None:
        """Learn a frame in the mean's light, given what the network made of it in 0..255."""
        in_frame, in_plate = (cv2.dilate(plane, _MARGIN) for plane in probabilities)
        rates = np.empty(distances.shape, np.float32)
        found = probabilities[0].ravel(), in_frame.ravel(), in_plate.ravel()
        planes = self.planes.reshape(4, -1)
        time_step = np.float32(1 / patience)
        _update_planes(distances.ravel(), motion.ravel(), *found, planes, time_step, rates.ravel())
        _blend(unlit.ravel(), rates.ravel(), self.mean.ravel(), self.plate.ravel())


@kernel
def _update_planes(
    distances: Pixels,
    motion: Floats,
    probability: Pixels,
    in_frame: Pixels,
    in_plate: Pixels,
    planes: Floats,
    time_step: np.float32,
    rates: Floats,
) -> None:
    """Update the planes, and give the rate at which each pixel's mean is to learn."""
    real = np.float32
    spread, age, evidence, time_used = planes[0], planes[1], planes[2], planes[3]
    for i in range(len(rates)):
        figure, ghost = real(in_frame[i]) * real(1 / 255), real(in_plate[i]) * real(1 / 255)
        # The offset keeps a fading value from turning denormal, which is very slow.
        change = figure - ghost * (real(1) - figure) - evidence[i] + real(1e-6)
        evidence[i] += real(_EVIDENCE_RATE) * change
        rates[i] = figure
    for i in range(len(rates)):
        # The less sure the network is of a figure, the sooner it is given up.
        uncertainty = real(1) - real(probability[i]) * real(1 / 255)
        haste = real(1) + real(_UNCERTAINTY_COST) * uncertainty * uncertainty
        more = min(time_used[i] + time_step * haste, real(_MOST_TIME_USED))
        less = max(time_used[i] - real(_TIME_REGAINED), real(0))
        time_used[i] = more if uncertainty < real(0.5) else less
    for i in range(len(rates)):
        is_figure = (rates[i] > real(_FIGURE)) | (evidence[i] > real(_FIGURE_EVIDENCE))
        hidden = is_figure & (time_used[i] < real(1))
        least = real(_RATE) if time_used[i] < real(1) else real(_EXPIRED_RATE)
        rate = real(0) if hidden else max(real(1) / (age[i] + real(1)), least)
        is_ghost = (evidence[i] < real(_GHOST_EVIDENCE)) & ~hidden
        rates[i] = max(rate, real(_GHOST_RATE)) if is_ghost else rate
        age[i] += real(0) if hidden else real(1)
    for i in range(len(rates)):
        rate = rates[i]
        distance = real(distances[i])
        usual = spread[i]
        # Only the first frames, and ghosts, learn the mean faster; neither says much of the spread.
        capped = min(distance, real(8) + real(4) * usual)
        as_background = usual + min(rate, real(_SPREAD_RATE)) * (capped - usual)
        # Water that was taken for a figure must still be able to teach how much it varies.
        excess = max(min(distance, real(2) * abs(motion[i])) - usual, real(0))
        as_figure = usual + real(_HIDDEN_SPREAD_RATE) * excess
        learned = max(as_background, real(_LEAST_SPREAD)) if rate > 0 else as_figure
        unseen = usual >= real(UNSEEN)
        spread[i] = (real(FIRST_SPREAD) if rate > 0 else usual) if unseen else learned
        rates[i] = real(1) if unseen & (rate > 0) else rate


@kernel
def _blend(frame: Pixels, rates: Floats, mean: Floats, plate: Pixels) -> None:
    for i in range(len(rates)):
        for c in range(3):
            mean[3 * i + c] += rates[i] * (np.float32(frame[3 * i + c]) - mean[3 * i + c])
    for i in range(len(mean)):
        plate[i] = np.int32(mean[i] + np.float32(0.5))
