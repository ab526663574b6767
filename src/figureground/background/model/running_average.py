"""What a subtractor knows of each pixel's background, and how it learns more."""

import cv2
import numpy as np

from figureground._core.jit import kernel
from figureground._core.types import Floats, Mask, Pixels
from figureground.background.model.change import UNSEEN

FIRST_SPREAD = 4.0
_RATE = 0.02
_GIVEN_UP_RATE = 0.15
_GHOST_RATE = 0.4
_MARGIN = np.ones((5, 5), np.uint8)  # the blurred rim of a figure is not learned either


class Scene:
    """The mean and spread of the background, learned only where no figure hides it.

    `planes` holds, for each pixel: the spread; the frames learned; the recent evidence of a figure
    in the frame (positive) or of a ghost in the mean (negative); and the share of its time that a
    figure has used up.
    """

    def __init__(
        self, image: Pixels, spread: Floats | float = FIRST_SPREAD, age: float = 1
    ) -> None:
        self.mean, self.plate = image.astype(np.float32), image.copy()
        self.planes = np.zeros((4, *image.shape[:2]), np.float32)
        self.planes[0], self.planes[1] = spread, age

    @property
    def spread(self) -> Floats:
        return self.planes[0]

    def distrust(self, figures: Mask, share: float) -> None:
        """Use up a share of the time that some figures may stay."""
        cv2.add(self.planes[3], share, self.planes[3], cv2.dilate(figures.view(np.uint8), _MARGIN))

    def learn(
        self, unlit: Pixels, misses: Pixels, motion: Floats, probabilities: Pixels, patience: float
    ) -> None:
        """Learn a frame in the mean's light, given what the network made of it in 0..255."""
        in_frame, in_plate = (cv2.dilate(plane, _MARGIN) for plane in probabilities)
        rates = np.empty(misses.shape, np.float32)
        found = probabilities[0].ravel(), in_frame.ravel(), in_plate.ravel()
        planes, haste = self.planes.reshape(4, -1), np.float32(1 / patience)
        _judge(misses.ravel(), motion.ravel(), *found, planes, haste, rates.ravel())
        _blend(unlit.ravel(), rates.ravel(), self.mean.ravel(), self.plate.ravel())


@kernel
def _judge(
    misses: Pixels,
    motion: Floats,
    probability: Pixels,
    in_frame: Pixels,
    in_plate: Pixels,
    planes: Floats,
    haste: np.float32,
    rates: Floats,
) -> None:
    """Update the planes, and give the rate at which each pixel's mean is to learn."""
    real = np.float32
    spread, age, evidence, stay = planes[0], planes[1], planes[2], planes[3]
    for i in range(len(rates)):
        figure, ghost = real(in_frame[i]) * real(1 / 255), real(in_plate[i]) * real(1 / 255)
        # The offset keeps a fading value from turning denormal, which is very slow.
        evidence[i] += real(0.25) * (figure - ghost * (real(1) - figure) - evidence[i] + real(1e-6))
        rates[i] = figure
    for i in range(len(rates)):
        # The less sure the network is of a figure, the sooner it is given up.
        doubt = real(1) - real(probability[i]) * real(1 / 255)
        longer = min(stay[i] + haste * (real(1) + real(100) * doubt * doubt), real(1.5))
        stay[i] = longer if doubt < real(0.5) else max(stay[i] - real(0.02), real(0))
    for i in range(len(rates)):
        hidden = ((rates[i] > real(0.3)) | (evidence[i] > real(0.05))) & (stay[i] < real(1))
        least = real(_RATE) if stay[i] < real(1) else real(_GIVEN_UP_RATE)
        rate = real(0) if hidden else max(real(1) / (age[i] + real(1)), least)
        rates[i] = max(rate, real(_GHOST_RATE)) if (evidence[i] < real(-0.3)) & ~hidden else rate
        age[i] += real(0) if hidden else real(1)
    for i in range(len(rates)):
        rate, miss, usual = rates[i], real(misses[i]), spread[i]
        # Only the first frames, and ghosts, learn the mean faster; neither says much of the spread.
        calmed = usual + min(rate, real(0.1)) * (min(miss, real(8) + real(4) * usual) - usual)
        # Water that was taken for a figure must still be able to teach how restless it is.
        stirred = usual + real(0.002) * max(min(miss, real(2) * abs(motion[i])) - usual, real(0))
        learned = max(calmed, real(0.5)) if rate > 0 else stirred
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
