"""How far each view of a scene is believed to show it empty."""

import cv2
import numpy as np

from figureground._core.jit import kernel
from figureground._core.types import Floats, Mask, Pixels


def weigh_views(probabilities: Pixels, votes: Floats, standing: Floats) -> None:
    """Update how far each view is believed to show the scene at each pixel.

    `probabilities` is (N, 2, H, W), of figures and ghosts; `votes` and `standing` are (N, H, W).
    A view that finds a ghost in the plate speaks against the views that find no change there.
    """
    voices = np.zeros((2, *votes.shape[1:]), np.float32)
    probabilities = probabilities.reshape(len(probabilities), 2, -1)
    _count_voices(probabilities, votes.reshape(len(votes), -1), voices.reshape(2, -1))
    against, behind = (cv2.blur(side, (5, 5)) for side in voices)
    _judge(
        probabilities, (against > 0.5 + 0.5 * behind).ravel(), standing.reshape(len(standing), -1)
    )


@kernel
def _count_voices(probabilities: Pixels, votes: Floats, voices: Floats) -> None:
    """Add up the votes that find a ghost in the plate, and those that find a figure before it."""
    real, against, behind = np.float32, voices[0], voices[1]
    for view in range(len(votes)):
        figure, ghost, vote = probabilities[view, 0], probabilities[view, 1], votes[view]
        for i in range(len(vote)):
            in_frame, in_plate = real(figure[i]) * real(1 / 255), real(ghost[i]) * real(1 / 255)
            against[i] += vote[i] * (in_plate * (real(1) - in_frame)) ** 2
            behind[i] += vote[i] * (in_frame * (real(1) - in_plate)) ** 2


@kernel
def _judge(probabilities: Pixels, haunted: Mask, standing: Floats) -> None:
    real, best = np.float32, np.zeros(len(haunted), np.float32)
    for view in range(len(standing)):
        figure, ghost, own = probabilities[view, 0], probabilities[view, 1], standing[view]
        for i in range(len(own)):
            clear = real(1) - real(figure[i]) * real(1 / 255)
            accusing = real(ghost[i]) * real(1 / 255) * clear
            own[i] *= (accusing**3 if haunted[i] else clear**2) + real(1e-3)
            best[i] = max(best[i], own[i])
    for view in range(len(standing)):
        own = standing[view]
        for i in range(len(own)):
            share = own[i] / best[i]
            own[i] = np.sqrt(share) if (share > real(0.02)) & ~haunted[i] else share
