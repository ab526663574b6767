"""Rooms, shadows, cameras, and the flaws that alignment and fitting leave in a plate."""

import cv2
import numpy as np

from figureground._core.types import Floats, Pixels
from figureground.media.recompression import recompress
from figureground.training.composites.canvas import (
    Canvas,
    Layer,
    blur,
    displaced,
    grid,
    mix,
    recolour,
    rgb,
)


def make_room(canvas: Canvas) -> Floats:
    """A photo, often with a plain wall across it, as real rooms have."""
    rng = canvas.rng
    scene = canvas.photo(
        min(canvas.log_uniform(0.3, 1.3) * canvas.zoom, canvas.log_uniform(0.8, 4))
    )
    scene = recolour(scene, rng.uniform(0.65, 1.2) * rng.normal(1, 0.05, 3), rng.normal(0, 0.02))
    if canvas.sometimes(0.3):
        wall = recolour(rgb(1 + 0.04 * canvas.field(3)), canvas.paint())
        extent = np.clip(canvas.half_plane(canvas.size * rng.uniform(-0.5, 0.7)), 0, 1)
        scene = mix(scene, wall, extent * rng.uniform(0.9, 1))
    return np.clip(scene, 0, 1)


def _foot_row(alpha: Floats) -> int | None:
    """The row on which the subject stands, if that is in view."""
    rows = np.flatnonzero(alpha.max(axis=1) > 0.5)
    return int(rows[-1]) if len(rows) and rows[-1] < len(alpha) - 2 else None


def shade(canvas: Canvas, scene: Floats, alpha: Floats) -> Floats:
    """Shadows on the wall and the floor, tinted by whatever light still reaches them."""
    rng = canvas.rng
    zoom = canvas.zoom
    feet = _foot_row(alpha)
    shadows = []
    for _ in range(canvas.pick([0, 0, 1, 1, 1, 2])):
        warp = np.eye(2, 3) + rng.normal(0, 0.12, (2, 3))
        centre = np.full(2, canvas.size / 2)
        warp[:, 2] = centre - warp[:, :2] @ centre + rng.normal((0, 5), (20, 10)) * zoom**0.7
        if feet is not None and canvas.sometimes(0.6):
            lean = rng.normal(0, 1.2)
            squash = canvas.pick([-1, 1]) * canvas.log_uniform(0.15, 1)
            warp = np.array([[1, lean, -lean * feet], [0, squash, (1 - squash) * feet]])
        cast = cv2.warpAffine(alpha, warp, canvas.shape, borderMode=cv2.BORDER_REPLICATE)
        shadows.append((cast, canvas.log_uniform(0.8, 12), canvas.log_uniform(0.08, 0.6)))
    if feet is not None and canvas.sometimes(0.7):
        soles = alpha * (grid(canvas.size)[0] > feet - rng.uniform(3, 14) * zoom)
        pool = cv2.dilate(soles, np.ones((rng.integers(1, 6) * zoom, rng.integers(1, 20) * zoom)))
        shadows.append((pool, canvas.log_uniform(1, 5), rng.uniform(0.25, 0.8)))
    if canvas.sometimes(0.2):
        # A body close to a wall blocks its ambient light, or bounces light onto it.
        shadows.append((alpha, canvas.log_uniform(3, 14), rng.uniform(-0.2, 0.5)))
    for cast, softness, depth in shadows:
        tint = 1 + rng.normal(0, 0.15) * np.array([1, 0, -1]) + rng.normal(0, 0.04, 3)
        darkness = np.minimum(depth * tint, 0.9)
        scene = scene * recolour(rgb(blur(cast, softness * zoom)), -darkness, 1)
    return scene


def reflect(canvas: Canvas, scene: Floats, subject: Layer) -> Floats:
    """The subject's dim mirror image in a polished floor, where it replaces the room's gleam."""
    feet = _foot_row(subject.alpha)
    if feet is None or not canvas.sometimes(0.5):
        return scene
    rng = canvas.rng
    mirror = np.array([[1.0, 0, 0], [0, -1, 2 * feet - rng.uniform(0, 4) * canvas.zoom]])
    softness = canvas.log_uniform(0.8, 4) * canvas.zoom
    light, alpha = (blur(cv2.warpAffine(part, mirror, canvas.shape), softness) for part in subject)
    fade = np.exp(
        -np.abs(grid(canvas.size)[0] - feet) / (canvas.log_uniform(15, 150) * canvas.zoom)
    )
    gleam = np.minimum(scene, rng.uniform(0.1, 0.4)) if canvas.sometimes(0.5) else 0.6 * scene
    return scene + (0.4 * light - gleam * rgb(alpha)) * rgb(fade * rng.uniform(0.2, 0.8))


def misalign(canvas: Canvas, scene: Floats) -> Floats:
    """A leftover shift, parallax in part of the view, or leaves in the wind."""
    if canvas.sometimes(0.45):
        return scene
    size = canvas.log_uniform(0.05, 0.7) if canvas.sometimes(0.7) else canvas.log_uniform(0.7, 3)
    flow = canvas.field(canvas.pick([2, 2, 3, 6, 14]), 2) * (size * canvas.zoom**0.7)
    part = np.clip(canvas.field(4) * 3 + 0.5, 0, 1) if canvas.sometimes(0.4) else 1
    return displaced(scene, flow * np.asarray(part, np.float32)[..., None])


def relight(canvas: Canvas, scene: Floats) -> Floats:
    """Errors of exposure, tone and white balance: mostly slight, now and then gross."""
    rng = canvas.rng
    error = (
        canvas.log_uniform(0.003, 0.03) if canvas.sometimes(0.7) else canvas.log_uniform(0.03, 0.12)
    )
    gain = 1 + rng.normal(0, error) + rng.normal(0, error / 2.5, 3)
    contrast = rng.normal(0, error)
    scene = recolour(scene, gain + contrast, rng.normal(0, error / 6, 3) - contrast / 2)
    if canvas.sometimes(0.6):
        uneven = rgb(canvas.field(canvas.pick([2, 3, 5]))) + 0.3 * canvas.field(3, 3)
        scene = scene * recolour(uneven, 0.7 * error, 1)
    if canvas.sometimes(0.3):
        # A camera renders vivid colours one way in photos and another in video.
        drift = rng.normal(0, canvas.log_uniform(0.02, 0.15), (3, 3)) @ (np.eye(3) - 1 / 3)
        scene = cv2.transform(scene, np.eye(3) + drift)
    if canvas.sometimes(0.06):
        # Highlights that were burnt out in the plate stay flat when it is darkened to fit.
        scene = np.minimum(scene, rng.uniform(0.7, 0.95))
    if canvas.sometimes(0.06):
        # A patch of sun has moved, or the photographer cast a shadow.
        patch: Floats = np.clip(canvas.field(4) * canvas.log_uniform(2, 20) - 1, 0, 1)
        scene = scene * rgb(1 + rng.uniform(-0.35, 0.3) * patch)
    return scene


def shoot(canvas: Canvas, light: Floats, noise: float) -> Pixels:
    """A photo: sharpening, sensor noise and compression."""
    return _as_photos(canvas, _expose(canvas, [light], noise))[0]


def film(canvas: Canvas, lights: list[Floats], noise: float) -> list[Pixels]:
    """Successive frames, most often as H.264 leaves them."""
    frames = _expose(canvas, lights, noise)
    if canvas.sometimes(0.3):
        return _as_photos(canvas, frames)
    return recompress(frames, int(canvas.rng.integers(12, 23 + 2 * canvas.zoom)))


def _expose(canvas: Canvas, lights: list[Floats], noise: float) -> list[Pixels]:
    if canvas.sometimes(0.12):
        amount = canvas.rng.uniform(0.2, 0.8)
        lights = [light + (light - blur(light, 1)) * amount for light in lights]
    return [cv2.addWeighted(one, 255, canvas.grain(), noise, 0, dtype=cv2.CV_8U) for one in lights]


def _as_photos(canvas: Canvas, pictures: list[Pixels]) -> list[Pixels]:
    if not canvas.sometimes(0.3 if canvas.zoom == 1 else 0.8):
        return pictures
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(100 - canvas.log_uniform(4, 45))]
    files = (
        cv2.imencode(".jpg", cv2.cvtColor(one, cv2.COLOR_RGB2BGR), quality)[1] for one in pictures
    )
    return [cv2.imdecode(file, cv2.IMREAD_COLOR_RGB) for file in files]
