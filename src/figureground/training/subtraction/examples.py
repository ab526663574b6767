"""A frame, an imperfect model of its background, and where figures stand in each."""

from typing import NamedTuple

import cv2
import numpy as np

from figureground._core.types import Floats
from figureground.background.model.change import UNSEEN, Cues
from figureground.training.composites.canvas import Canvas, Layer, blur, mix, recolour, rgb
from figureground.training.composites.scenes import misalign, reflect, relight, shoot
from figureground.training.composites.subjects import displace, smear
from figureground.training.subtraction.backgrounds import change_sun, make_background, make_clouds
from figureground.training.subtraction.figures import cast_shadow, make_figure


class Example(NamedTuple):
    """The network's cues, and the alpha of figures in the frame and in the plate."""

    cues: Cues
    in_frame: Floats
    in_plate: Floats


def make_example(canvas: Canvas) -> Example:
    """One random training example."""
    rng = canvas.rng
    now, before, plate, spread = make_background(canvas)
    if canvas.sometimes(0.08):
        clouds = make_clouds(canvas)
        white = np.full_like(now, rng.uniform(0.7, 1))
        now, before = mix(now, white, clouds), mix(before, white, clouds)
        plate = mix(plate, white, make_clouds(canvas) * rng.random())
    if canvas.sometimes(0.1):
        # The fit of the light fails where the sky is burnt out, or the sun has gone in.
        gamma = np.float32(canvas.log_uniform(0.55, 1.8))
        plate = np.maximum(plate, 0) ** gamma * (plate.mean() + np.float32(0.02)) ** (1 - gamma)
        plate = np.minimum(plate, np.float32(rng.uniform(0.6, 1)) if canvas.sometimes(0.3) else 1)
    if canvas.sometimes(0.2):
        sunny = change_sun(canvas, np.full_like(now, 0.5)) * 2
        if canvas.sometimes(0.5):
            plate = np.minimum(plate * sunny, 1)
        else:
            now, before = np.minimum(now * sunny, 1), np.minimum(before * sunny, 1)
    in_frame, in_plate = np.zeros((2, *canvas.shape), np.float32)
    for _ in range(canvas.pick([0, 1, 1, 1, 1, 2, 2])):
        figure = make_figure(canvas, now)
        lit = _shadow(canvas, figure)
        if canvas.sometimes(0.12):
            # The figure was there when the model began, and has moved a little since.
            plate, ghost = _haunt(
                canvas, plate, displace(canvas, figure, canvas.log_uniform(1, 20))
            )
            in_plate = np.maximum(in_plate, ghost)
        shaded = reflect(canvas, now * lit, figure) if canvas.sometimes(0.4) else now * lit
        if canvas.sometimes(0.25):
            before = figure.on(before + shaded - now)
        elif canvas.sometimes(0.8):  # or else it is too fast to have been in view
            pace = canvas.log_uniform(0.3, 25)
            shadow = displace(canvas, Layer(lit, figure.alpha), pace).light
            before = displace(canvas, figure, pace).on(before * shadow + shaded - now * lit)
        now = figure.on(shaded)
        in_frame = np.maximum(in_frame, figure.alpha)
    if canvas.sometimes(0.3):
        figure = make_figure(canvas, plate)
        plate, ghost = _haunt(canvas, plate * _shadow(canvas, figure), figure)
        in_plate = np.maximum(in_plate, ghost)
    if canvas.sometimes(0.25):
        plate, patch = _neglect(canvas, plate)
        in_plate = np.maximum(in_plate, patch)
    if canvas.sometimes(0.05):
        now = now * _shadow(canvas, make_figure(canvas, now))  # of someone out of view
    return Example(_film(canvas, now, before, plate, spread), in_frame, in_plate)


def _shadow(canvas: Canvas, figure: Layer) -> Floats:
    if canvas.sometimes(0.35):
        return np.ones_like(figure.light)
    darkness = cast_shadow(canvas, figure.alpha)
    if canvas.sometimes(0.3):
        darkness = np.maximum(darkness, cast_shadow(canvas, figure.alpha))
    blueness = canvas.rng.normal(0.04, 0.06) * np.array([1, 0, -1])
    return recolour(rgb(darkness), -1 - blueness, 1)


def _haunt(canvas: Canvas, plate: Floats, figure: Layer) -> tuple[Floats, Floats]:
    """A plate that holds a figure, perhaps faded or in fragments, and where it does."""
    left = np.full(canvas.shape, canvas.pick([1, 1, canvas.rng.uniform(0.3, 1)]), np.float32)
    alpha = figure.alpha
    if canvas.sometimes(0.25):
        kept = np.clip(canvas.field(canvas.pick([4, 8])) * 10 + 3, 0, 1)
        left = left * kept
        alpha = alpha * kept
    return mix(plate, figure.on(plate), left), alpha


def _neglect(canvas: Canvas, plate: Floats) -> tuple[Floats, Floats]:
    """A plate with patches that were kept from learning while the scene drifted, and where."""
    rng = canvas.rng
    blobs = canvas.field(canvas.pick([4, 7, 12])) + 0.2 * canvas.field(24) > rng.uniform(0.9, 1.9)
    patch = cv2.dilate(blobs.astype(np.float32), np.ones((5, 5), np.uint8))
    stale = np.roll(plate, rng.integers(-3, 4, 2), (0, 1)) if canvas.sometimes(0.4) else plate
    gain = np.exp(canvas.pick([-1, 1]) * canvas.log_uniform(0.06, 0.5) + rng.normal(0, 0.05, 3))
    return mix(plate, np.minimum(recolour(stale, gain), 1), patch), patch


def _film(canvas: Canvas, now: Floats, before: Floats, plate: Floats, spread: Floats) -> Cues:
    rng = canvas.rng
    plate = relight(canvas, misalign(canvas, plate) if canvas.sometimes(0.4) else plate)
    if canvas.sometimes(0.15):
        # A jolt smears the frame, and the frame before it in another way.
        now, before = (smear(canvas, Layer(one, spread), 9).light for one in (now, before))
    elif canvas.sometimes(0.1):
        plate = blur(plate, canvas.log_uniform(0.4, 1.6))
    if canvas.sometimes(0.45):
        sigma = canvas.log_uniform(0.4, 1.2)
        now, before, plate = (blur(one, sigma) for one in (now, before, plate))
    noise = canvas.log_uniform(0.3, 7)
    frame = shoot(canvas, now, noise)
    model = shoot(canvas, plate, noise * rng.uniform(0, 1))
    if canvas.sometimes(0.12):
        frame, model = (
            cv2.merge([cv2.cvtColor(one, cv2.COLOR_RGB2GRAY)] * 3) for one in (frame, model)
        )
    motion = 255 * (now - before) + canvas.grain() * np.float32(noise * rng.uniform(0, 2))
    motion = cv2.cvtColor(motion, cv2.COLOR_RGB2GRAY) * np.float32(not canvas.sometimes(0.2))
    gray = cv2.cvtColor(plate, cv2.COLOR_RGB2GRAY)
    edges = blur(np.abs(gray - blur(gray, 1)), 0.8) * canvas.log_uniform(5, 120)
    traffic = np.maximum(canvas.field(4), 0) * canvas.log_uniform(0.05, 3)
    grain = (1 + noise) * canvas.log_uniform(0.5, 1.6)
    spread = (255 * spread + edges + traffic + grain).astype(np.float32)
    if canvas.sometimes(0.1):
        spread = np.full_like(spread, canvas.log_uniform(2, 6))  # the model has only just begun
    if canvas.sometimes(0.1):
        spread[canvas.half_plane(canvas.log_uniform(1, 16)) < 0] = UNSEEN
    return Cues(frame, model, spread, motion)
