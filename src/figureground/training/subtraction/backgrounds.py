"""Backgrounds that do not hold still: water, leaves, spray, a shaking camera and changing sun."""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from figureground._core.types import Floats
from figureground.training.composites.canvas import (
    Canvas,
    blur,
    displaced,
    mix,
    recolour,
    rgb,
)
from figureground.training.composites.scenes import make_room

Moment = Callable[[], Floats]


class Background(NamedTuple):
    """A scene at two successive moments, and what a model that has watched it would hold."""

    now: Floats
    before: Floats
    mean: Floats
    spread: Floats


def make_background(canvas: Canvas) -> Background:
    """A random scene, still or restless."""
    rng = canvas.rng
    scene = make_room(canvas)
    if canvas.sometimes(0.2):
        scene = np.clip(scene * canvas.pick([rng.uniform(0.25, 0.7), rng.uniform(1.2, 2)]), 0, 1)
    if canvas.sometimes(0.5):
        return Background(scene, scene, scene, np.zeros(canvas.shape, np.float32))
    moment = canvas.pick([_water, _water, _leaves, _leaves, _spray, _shake])(canvas, scene)
    now, *others = (moment() for _ in range(5))
    mean = (others[0] + others[1] + others[2] + others[3]) / 4
    strays = [cv2.cvtColor(np.abs(one - mean), cv2.COLOR_RGB2GRAY) for one in others]
    spread = blur(np.sum(strays, 0) * np.float32(0.33), 1.2)
    if canvas.sometimes(0.25):
        # A young model holds one moment, and has hardly seen the scene move.
        mean = others[0]
        spread = spread * rng.uniform(0, 0.8)
    elif canvas.sometimes(0.6):
        mean = mix(mean, blur(mean, 2), np.minimum(spread * rng.uniform(5, 25), 1))
    pace = np.float32(canvas.log_uniform(0.1, 1))
    return Background(
        now, now + pace * (others[1] - now), mean, spread * canvas.log_uniform(0.5, 1.4)
    )


def change_sun(canvas: Canvas, scene: Floats) -> Floats:
    """The scene with sunlit and shaded parts, whose borders are straight, soft or dappled."""
    rng = canvas.rng
    if canvas.sometimes(0.4):
        side = np.minimum(*(canvas.half_plane(canvas.size * rng.uniform(0, 0.7)) for _ in "ab"))
        lit = np.clip(side / canvas.log_uniform(1, 20), 0, 1)
    else:
        pattern = canvas.field(canvas.pick([3, 5, 9])) + rng.uniform(0, 0.6) * canvas.field(30)
        lit = np.clip(pattern * canvas.log_uniform(0.5, 10), 0, 1)
    change = canvas.pick([-0.5, 0.7]) * rng.uniform(0.2, 1) + rng.normal(0.03, 0.04) * np.array(
        [1, 0, -1]
    )
    return np.minimum(scene * recolour(rgb(lit.astype(np.float32)), change, 1), 1)


def make_clouds(canvas: Canvas) -> Floats:
    """The opacity of clouds, steam or glare."""
    billows = canvas.field(5) + 0.5 * canvas.field(12) + 0.2 * canvas.field(30)
    return np.clip((billows - canvas.rng.uniform(0, 1.5)) * canvas.log_uniform(0.2, 1), 0, 1)


def _region(canvas: Canvas) -> Floats:
    if canvas.sometimes(0.5):
        return np.clip(canvas.half_plane(canvas.size * canvas.rng.uniform(-0.4, 0.7)) / 3, 0, 1)
    return np.clip(canvas.field(canvas.pick([3, 6])) * 3 + canvas.rng.uniform(-2, 3), 0, 1)


def _ripples(canvas: Canvas, across: float, down: float) -> Floats:
    shape = [max(2, round(canvas.size / side)) for side in (down, across)]
    noise = canvas.rng.standard_normal(shape, np.float32)
    return cv2.resize(noise, canvas.shape, interpolation=cv2.INTER_CUBIC)


def _water(canvas: Canvas, scene: Floats) -> Moment:
    rng = canvas.rng
    region = _region(canvas)
    down = canvas.log_uniform(1, 5)
    across = down * canvas.log_uniform(1.5, 8)
    glint = canvas.pick([-1, 0, 1]) * rng.uniform(0, 0.5)
    surface = recolour(blur(scene, 4), rng.uniform(0, 0.5), 0.7 * canvas.paint() + 0.05)
    base = mix(scene, surface, region)
    tint = rng.normal(1, 0.08, 3)
    depth = region * canvas.log_uniform(0.02, 0.2) * np.clip(1 + 0.4 * canvas.field(3), 0, 2)

    def moment() -> Floats:
        waves = _ripples(canvas, across, down) + 0.5 * _ripples(canvas, 3 * across, 3 * down)
        waves += glint * (np.abs(waves) - 0.8)
        return np.clip(base + recolour(rgb(waves * depth), tint), 0, 1)

    return moment


def _leaves(canvas: Canvas, scene: Floats) -> Moment:
    region = _region(canvas)
    cells = canvas.pick([3, 6, 12, 24])
    reach = region * canvas.log_uniform(0.5, 6)
    size = canvas.log_uniform(1.5, 7)
    if canvas.sometimes(0.6):
        leaves = _ripples(canvas, size, size) + 0.7 * _ripples(canvas, 4 * size, 4 * size)
        green = (
            np.array([0.6, 1, 0.4]) * canvas.rng.normal(1, 0.2, 3) * canvas.log_uniform(0.08, 0.6)
        )
        foliage = recolour(rgb(1 + 0.35 * _ripples(canvas, size, size)), green)
        scene = np.clip(mix(scene, foliage, np.clip(3 * leaves + 1, 0, 1) * region), 0, 1)
    return lambda: displaced(scene, canvas.field(cells, 2) * reach[..., None])


def _spray(canvas: Canvas, scene: Floats) -> Moment:
    """A fountain, rain or snow."""
    region = _region(canvas)
    rarity = canvas.rng.uniform(0, 2.8)
    size = canvas.log_uniform(1, 3)
    streak = canvas.log_uniform(1, 5)
    white = np.full_like(scene, canvas.rng.uniform(0.7, 1))
    region = region * canvas.rng.uniform(0.3, 0.9)
    return lambda: mix(
        scene, white, region * np.clip(_ripples(canvas, size, size * streak) - rarity, 0, 1)
    )


def _shake(canvas: Canvas, scene: Floats) -> Moment:
    """What is left of a camera's shake after alignment, or of hot air."""
    reach = canvas.log_uniform(0.2, 2)
    cells = canvas.pick([2, 2, 2, 10])
    return lambda: displaced(scene, canvas.field(cells, 2) * reach)
