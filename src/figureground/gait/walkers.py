"""Generated walkers, each with their own build and stride. No real person's data is in them."""

from collections.abc import Iterator
from typing import Literal

import cv2
import numpy as np

from figureground._core.types import Pixels

Condition = Literal["normal", "bag", "coat"]

# Each trait's mean and spread among people; lengths are in heights and angles in radians.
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
_FINE = 4  # bits below the pixel

Part = tuple[np.ndarray, float, np.ndarray, float]  # two (forward, up, aside) ends, with radii


class Walker:
    """The person numbered `seed`."""

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._oddness = np.random.default_rng([0, seed]).normal(size=len(_TRAITS)).clip(-2.2, 2.2)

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
    ) -> Iterator[Pixels]:
        """uint8 masks of one walk, in 0..255; each `take` is a little different.

        `view` is CASIA-B's angle: 0 toward the camera, 90 to the left, 180 away, 270 to the right.
        `rough` masks have the wandering outline and the gaps of background subtraction.
        `size` is width and height, and `rate` is frames a second.
        """
        rng = np.random.default_rng([1, self._seed, take])
        oddness = self._oddness + rng.normal(0, _DAY_TO_DAY, len(_TRAITS))
        own = {
            name: mean + spread * odd
            for (name, (mean, spread)), odd in zip(_TRAITS.items(), oddness, strict=True)
        }
        start, load, angle = rng.random(), rng.random(4), np.radians(view + rng.normal(0, 2))
        forward, aside = np.array([[-np.sin(angle), np.cos(angle)], [np.cos(angle), np.sin(angle)]])
        camouflage = rng.normal(rng.normal(0, 25), 45, (size[1] // 8, size[0] // 8))
        for frame in range(frames):
            cycles = (frame - frames / 2) / rate / own["seconds"]
            x, nearer = forward * cycles * 4 * own["hip"] * np.sin(own["stride"])
            scale = 0.5 * size[1] * 6 / max(6 - nearer, 2)
            parts = _pose(own, 2 * np.pi * (start + cycles), condition, load)
            ground = min(min(a[1] - r, b[1] - s) for a, r, b, s in parts)
            mask = np.zeros(size[::-1], np.uint8)
            for one, one_radius, other, other_radius in parts:
                ends = [
                    (x + end[0] * forward[0] + end[2] * aside[0], 0.5 + ground - end[1])
                    for end in (one, other)
                ]
                _capsule(
                    mask,
                    np.divide(size, 2) + scale * np.array(ends),
                    scale * np.array([one_radius, other_radius]),
                )
            if rough:
                flaws = (camouflage + rng.normal(0, 45, camouflage.shape)).astype(np.float32)
                level = cv2.GaussianBlur(mask, (0, 0), 1.5) + cv2.resize(flaws, size)
                mask = 255 * ((level > 127) & (cv2.dilate(mask, np.ones((5, 5))) > 0)).view(
                    np.uint8
                )
            yield mask


def _pose(
    own: dict[str, float], phase: float, condition: Condition, load: np.ndarray
) -> list[Part]:
    def along(start: np.ndarray, angle: float, length: float) -> np.ndarray:
        """From `start`, `angle` forward of straight down."""
        return start + length * np.array([np.sin(angle), -np.cos(angle), 0])

    pelvis, trunk = np.array([0, own["hip"], 0.012 * np.sin(phase)]), 0.79 - own["hip"]
    waist, chest = (along(pelvis, np.pi - own["lean"], share * trunk) for share in (0.45, 0.9))
    head = along(chest, np.pi - own["lean"], 0.23 - own["head"]) + np.array(
        [own["neck_forward"], 0, 0]
    )
    padding = 0.012 + 0.015 * load[0] if condition == "coat" else 0
    parts = [
        (head, own["head"], head - (-0.008, 0.02, 0), 0.8 * own["head"]),
        (head, 0.028, chest, 0.036),
    ]
    for side in -1, 1:
        out, turn = np.array([0, 0, side]), phase + np.pi * (side > 0)
        thigh = 0.08 + own["stride"] * np.sin(turn)
        bend = own["flex"] * (0.08 + np.maximum(np.cos(turn + 0.45), 0) ** 2)
        hip = pelvis + own["stance"] * out
        knee = along(hip, thigh, own["hip"] * (1 - own["knee"]))
        ankle = along(knee, thigh - bend, own["hip"] * own["knee"] - 0.025)
        shoulder, sway = (
            chest + (own["shoulders"] * out + (0, 0.02, 0)),
            -own["swing"] * np.sin(turn),
        )
        elbow = along(shoulder, sway, 0.17) + 0.015 * out
        hand = along(elbow, sway + own["elbow"] * (1 + sway), 0.2)
        flank = 0.35 * own["shoulders"] * out
        parts += [
            (chest + flank, own["chest"] + padding, waist + 0.6 * flank, own["belly"] + padding),
            (
                waist + 0.6 * flank,
                own["belly"] + padding,
                pelvis + 0.8 * flank,
                own["seat"] + padding,
            ),
            (hip, 1.15 * own["thigh"], knee, 1.1 * own["calf"]),
            (knee, 1.1 * own["calf"], ankle, 0.7 * own["calf"]),
            (ankle, 0.022, along(ankle, 1.45 + 0.7 * (thigh - bend), own["foot"]), 0.014),
            (shoulder, 1.15 * own["arm"] + padding, elbow, own["arm"] + padding),
            (elbow, own["arm"] + padding, hand, 0.7 * own["arm"]),
        ]
        if condition == "coat":
            parts.append(
                (
                    pelvis + flank,
                    own["seat"] + padding,
                    hip + (knee - hip) * (0.2 + 0.7 * load[1]),
                    0.06 + padding,
                )
            )
    if condition == "bag":
        on_back = load[0] < 0.5
        top = (
            chest + np.array([-0.11, -0.04, 0])
            if on_back
            else pelvis + np.array([0.3 * load[1] - 0.15, 0.08 - 0.14 * load[3], 0.13])
        )
        radius = 0.045 + 0.03 * load[2]
        parts.append((top, radius, top - (0, 0.13 if on_back else 0.07, 0), radius))
    return parts


def _capsule(mask: Pixels, ends: np.ndarray, radii: np.ndarray) -> None:
    turns = np.linspace(0, 2 * np.pi, 12, endpoint=False)
    rims = ends[:, None] + radii[:, None, None] * np.stack([np.cos(turns), np.sin(turns)], 1)
    hull = cv2.convexHull(np.rint(rims.reshape(-1, 2) * 2**_FINE).astype(np.int32))
    cv2.fillConvexPoly(mask, hull, 255, shift=_FINE)
