"""Generated walkers, each with their own build and stride. No real person's data is in them."""

from collections.abc import Iterator, Sequence
from typing import Literal

import cv2
import numpy as np

from figureground._core.errors import UsageError
from figureground._core.types import Pixels

Condition = Literal["normal", "bag", "coat"]

# Each trait's mean and spread among people; lengths are in heights and angles in radians.
# These, and the proportions in `_pose`, were chosen by hand.
_TRAITS = {
    "hip": (0.52, 0.018),
    "knee": (0.53, 0.02),
    "head": (0.066, 0.005),
    "neck_forward": (0.02, 0.012),
    "chest": (0.068, 0.009),
    "belly": (0.066, 0.011),
    "seat": (0.068, 0.008),
    "shoulders": (0.098, 0.009),
    "thigh": (0.046, 0.005),
    "calf": (0.032, 0.004),
    "arm": (0.026, 0.003),
    "foot": (0.095, 0.008),
    "lean": (0.03, 0.04),
    "stride": (0.37, 0.04),
    "flex": (1.0, 0.12),
    "swing": (0.3, 0.11),
    "elbow": (0.3, 0.12),
    "stance": (0.046, 0.007),
    "seconds": (1.1, 0.08),
}
_DAY_TO_DAY = 0.2  # of the spread among people
_FRACTION_BITS = 4  # OpenCV draws between pixels in fixed point

Part = tuple[np.ndarray, float, np.ndarray, float]  # two (forward, up, aside) ends, with radii


class Walker:
    """A generated person, for tests and examples that need no real person's data.

    Parameters
    ----------
    seed
        The person's number, from 0, which fixes their build and stride.

    Examples
    --------
    >>> next(Walker(7).masks(view=45)).shape
    (240, 320)
    """

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._z_scores = np.random.default_rng([0, seed]).normal(size=len(_TRAITS)).clip(-2.2, 2.2)

    def masks(
        self,
        take: int = 0,
        *,
        condition: Condition = "normal",
        view: float = 90,
        frames: int = 60,
        size: tuple[int, int] = (320, 240),
        rate: float = 25,
        rough: bool = False,
        step_times: Sequence[float] | None = None,
    ) -> Iterator[Pixels]:
        """Draw one walk.

        Parameters
        ----------
        take
            Each number gives a slightly different walk.
        condition
            "normal", "bag" or "coat".
        view
            CASIA-B's angle: 0 toward the camera, 90 to the left, 180 away, 270 to the right.
        frames, size, rate
            The number of masks, their width and height, and how many there are a second.
        rough
            Whether they have the wandering outline and the gaps of background subtraction.
        step_times
            The seconds of each step in turn, repeated as needed: [0.5, 0.6] is a limp. The ankles
            are farthest apart in the first frame, and as each step ends.

        Yields
        ------
        uint8 (H, W)
            255 on the figure, and 0 elsewhere.
        """
        if step_times is not None and not (len(step_times) and min(step_times) > 0):
            raise UsageError(f"`step_times` must be seconds above 0, not {step_times!r}.")
        traits, rng = self._traits(take)
        start = rng.random()
        outfit = rng.random(4)
        angle = np.radians(view + rng.normal(0, 2))
        forward, aside = np.array([[-np.sin(angle), np.cos(angle)], [np.cos(angle), np.sin(angle)]])
        camouflage = rng.normal(rng.normal(0, 25), 45, (size[1] // 8, size[0] // 8))
        progress = (np.arange(frames) - frames / 2) / rate / traits["seconds"]
        if step_times is not None and frames:
            progress = _steps_taken(step_times, np.arange(frames) / rate) / 2
            start = _widest_phase(traits) / (2 * np.pi) + progress[-1] / 2
            progress -= progress[-1] / 2
        for cycles in progress:
            x, nearer = forward * cycles * _stride(traits)
            scale = 0.5 * size[1] * 6 / max(6 - nearer, 2)
            parts = _pose(traits, 2 * np.pi * (start + cycles), condition, outfit)
            ground = min(min(a[1] - r, b[1] - s) for a, r, b, s in parts)
            mask = np.zeros(size[::-1], np.uint8)
            for one, one_radius, other, other_radius in parts:
                ends = [
                    (x + end[0] * forward[0] + end[2] * aside[0], 0.5 + ground - end[1])
                    for end in (one, other)
                ]
                radii = np.array([one_radius, other_radius])
                _capsule(mask, np.divide(size, 2) + scale * np.array(ends), scale * radii)
            if rough:
                flaws = (camouflage + rng.normal(0, 45, camouflage.shape)).astype(np.float32)
                level = cv2.GaussianBlur(mask, (0, 0), 1.5) + cv2.resize(flaws, size)
                is_near = cv2.dilate(mask, np.ones((5, 5))) > 0
                mask = 255 * ((level > 127) & is_near).view(np.uint8)
            yield mask

    def stride(self, take: int = 0) -> float:
        """The length of two steps in that take, in body heights."""
        return _stride(self._traits(take)[0])

    def _traits(self, take: int) -> tuple[dict[str, float], np.random.Generator]:
        """Those of one take, and the generator of the rest of it."""
        rng = np.random.default_rng([1, self._seed, take])
        z_scores = self._z_scores + rng.normal(0, _DAY_TO_DAY, len(_TRAITS))
        traits = {
            name: mean + spread * z
            for (name, (mean, spread)), z in zip(_TRAITS.items(), z_scores, strict=True)
        }
        return traits, rng


def _stride(traits: dict[str, float]) -> float:
    return float(4 * traits["hip"] * np.sin(traits["stride"]))


def _steps_taken(step_times: Sequence[float], times: np.ndarray) -> np.ndarray:
    """The steps, with fractions, that are done at `times`. The pace changes smoothly."""
    durations = np.resize(step_times, int(times[-1] / min(step_times)) + 2)
    starts = np.cumsum(durations) - durations
    paces = 2 / (durations + np.append(durations[0], durations[:-1]))  # as each step starts
    step = np.searchsorted(starts, times, "right") - 1
    share = (times - starts[step]) / durations[step]
    # A cubic Hermite spline: even progress, bent to have those paces at both ends.
    early, late = (paces[at] * durations[step] - 1 for at in (step, step + 1))
    return step + share + share * (1 - share) * (early * (1 - share) - late * share)


def _leg_angles[Angle: (float, np.ndarray)](
    traits: dict[str, float], turn: Angle
) -> tuple[Angle, Angle]:
    """Of the thigh, forward of straight down, and of the knee's bend."""
    thigh = 0.08 + traits["stride"] * np.sin(turn)
    bend = traits["flex"] * (0.08 + np.maximum(np.cos(turn + 0.45), 0) ** 2)
    return thigh, bend


def _widest_phase(traits: dict[str, float]) -> float:
    """The phase at which one ankle is farthest ahead of the other."""
    phases = np.radians(np.arange(360))
    thigh, bend = _leg_angles(traits, phases)
    ankle = (1 - traits["knee"]) * np.sin(thigh) + traits["knee"] * np.sin(thigh - bend)
    return float(phases[np.argmax(ankle - np.roll(ankle, 180))])


def _pose(
    traits: dict[str, float], phase: float, condition: Condition, outfit: np.ndarray
) -> list[Part]:
    def along(start: np.ndarray, angle: float, length: float) -> np.ndarray:
        """From `start`, `angle` forward of straight down."""
        return start + length * np.array([np.sin(angle), -np.cos(angle), 0])

    pelvis = np.array([0, traits["hip"], 0.012 * np.sin(phase)])
    trunk = 0.79 - traits["hip"]
    upward = np.pi - traits["lean"]
    waist, chest = (along(pelvis, upward, share * trunk) for share in (0.45, 0.9))
    head = along(chest, upward, 0.23 - traits["head"]) + np.array([traits["neck_forward"], 0, 0])
    padding = 0.012 + 0.015 * outfit[0] if condition == "coat" else 0
    belly, seat, arm = (traits[name] + padding for name in ("belly", "seat", "arm"))
    parts = [
        (head, traits["head"], head - (-0.008, 0.02, 0), 0.8 * traits["head"]),
        (head, 0.028, chest, 0.036),
    ]
    for side in -1, 1:
        out = np.array([0, 0, side])
        turn = phase + np.pi * (side > 0)
        thigh, bend = _leg_angles(traits, turn)
        hip = pelvis + traits["stance"] * out
        knee = along(hip, thigh, traits["hip"] * (1 - traits["knee"]))
        ankle = along(knee, thigh - bend, traits["hip"] * traits["knee"] - 0.025)
        shoulder = chest + (traits["shoulders"] * out + (0, 0.02, 0))
        sway = -traits["swing"] * np.sin(turn)
        elbow = along(shoulder, sway, 0.17) + 0.015 * out
        hand = along(elbow, sway + traits["elbow"] * (1 + sway), 0.2)
        flank = 0.35 * traits["shoulders"] * out
        parts += [
            (chest + flank, traits["chest"] + padding, waist + 0.6 * flank, belly),
            (waist + 0.6 * flank, belly, pelvis + 0.8 * flank, seat),
            (hip, 1.15 * traits["thigh"], knee, 1.1 * traits["calf"]),
            (knee, 1.1 * traits["calf"], ankle, 0.7 * traits["calf"]),
            (ankle, 0.022, along(ankle, 1.45 + 0.7 * (thigh - bend), traits["foot"]), 0.014),
            (shoulder, 1.15 * traits["arm"] + padding, elbow, arm),
            (elbow, arm, hand, 0.7 * traits["arm"]),
        ]
        if condition == "coat":
            hem = hip + (knee - hip) * (0.2 + 0.7 * outfit[1])
            parts.append((pelvis + flank, seat, hem, 0.06 + padding))
    if condition == "bag":
        on_back = outfit[0] < 0.5
        top = (
            chest + np.array([-0.11, -0.04, 0])
            if on_back
            else pelvis + np.array([0.3 * outfit[1] - 0.15, 0.08 - 0.14 * outfit[3], 0.13])
        )
        radius = 0.045 + 0.03 * outfit[2]
        parts.append((top, radius, top - (0, 0.13 if on_back else 0.07, 0), radius))
    return parts


def _capsule(mask: Pixels, ends: np.ndarray, radii: np.ndarray) -> None:
    turns = np.linspace(0, 2 * np.pi, 12, endpoint=False)
    rims = ends[:, None] + radii[:, None, None] * np.stack([np.cos(turns), np.sin(turns)], 1)
    hull = cv2.convexHull(np.rint(rims.reshape(-1, 2) * 2**_FRACTION_BITS).astype(np.int32))
    cv2.fillConvexPoly(mask, hull, 255, shift=_FRACTION_BITS)
