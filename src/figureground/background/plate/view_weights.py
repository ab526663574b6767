"""How far each view of a scene is believed to show it empty."""

import cv2
import numpy as np

from figureground._core.jit import kernel
from figureground._core.types import Floats, Mask, Pixels

# Chosen by hand.
UNRELIABLE = 0.02  # of the best view's reliability; a view below it is taken to hold a figure
_GHOST_EVIDENCE = 0.5  # the weight of views that must find a ghost
_FIGURE_WEIGHT = 0.5  # how much of the weight of views that find a figure is added to that


def weigh_views(probabilities: Pixels, weights: Floats, reliability: Floats) -> None:
    """Update `reliability`: how far each view is believed to show the scene at each pixel.

    `probabilities` is (N, 2, H, W), of figures and ghosts; the others are (N, H, W). Where enough
    views find a ghost in the plate, they gain on the views that find no change there.
    """
    count = len(weights)
    evidence = np.zeros((2, *weights.shape[1:]), np.float32)
    probabilities = probabilities.reshape(count, 2, -1)
    _sum_evidence(probabilities, weights.reshape(count, -1), evidence.reshape(2, -1))
    for_ghost, for_figure = (cv2.blur(side, (5, 5)) for side in evidence)
    has_ghost = for_ghost > _GHOST_EVIDENCE + _FIGURE_WEIGHT * for_figure
    _update_reliability(probabilities, has_ghost.ravel(), reliability.reshape(count, -1))


@kernel
def _sum_evidence(probabilities: Pixels, weights: Floats, evidence: Floats) -> None:
    """Add up the weights of the views that find a ghost, and of those that find a figure."""
    real = np.float32
    for_ghost = evidence[0]
    for_figure = evidence[1]
    for view in range(len(weights)):
        figure = probabilities[view, 0]
        ghost = probabilities[view, 1]
        weight = weights[view]
        for i in range(len(weight)):
            in_frame, in_plate = real(figure[i]) * real(1 / 255), real(ghost[i]) * real(1 / 255)
            for_ghost[i] += weight[i] * (in_plate * (real(1) - in_frame)) ** 2
            for_figure[i] += weight[i] * (in_frame * (real(1) - in_plate)) ** 2


@kernel
def _update_reliability(probabilities: Pixels, has_ghost: Mask, reliability: Floats) -> None:
    real = np.float32
    best = np.zeros(len(has_ghost), np.float32)
    for view in range(len(reliability)):
        figure = probabilities[view, 0]
        ghost = probabilities[view, 1]
        own = reliability[view]
        for i in range(len(own)):
            clear = real(1) - real(figure[i]) * real(1 / 255)
            sees_ghost = real(ghost[i]) * real(1 / 255) * clear
            own[i] *= (sees_ghost**3 if has_ghost[i] else clear**2) + real(1e-3)
            best[i] = max(best[i], own[i])
    for view in range(len(reliability)):
        own = reliability[view]
        for i in range(len(own)):
            share = own[i] / best[i]
            own[i] = np.sqrt(share) if (share > real(UNRELIABLE)) & ~has_ghost[i] else share
