"""What moves through a fixed camera's view: people near and far, vehicles and other things."""

import cv2
import numpy as np

from figureground._core.types import Floats
from figureground.training.composites.canvas import Canvas, Layer, blur, mix, recolour, rgb
from figureground.training.composites.library import load_cutout
from figureground.training.composites.subjects import dress, make_prop, smear


def make_figure(canvas: Canvas, scene: Floats) -> Layer:
    """One figure, or a few small ones of a kind."""
    kind = canvas.pick([_near_person] * 3 + [_walkers] * 4 + [_vehicles] * 3 + [make_prop] * 2)
    layer = dress(canvas, kind(canvas), scene)
    if canvas.sometimes(0.15):
        layer = Layer(recolour(layer.light, canvas.rng.uniform(0.1, 0.5)), layer.alpha)
    if canvas.sometimes(0.15):
        return smear(canvas, layer)
    return layer


def cast_shadow(canvas: Canvas, alpha: Floats) -> Floats:
    """The share of light that a figure takes from the ground, from soft to a sunny day's."""
    rng = canvas.rng
    rows = np.flatnonzero(alpha.max(axis=1) > 0.5)
    if not len(rows):
        return np.zeros_like(alpha)
    feet = rows[-1]
    tall = rows[-1] - rows[0] + 1
    if canvas.sometimes(0.5):
        lean = rng.normal(0, 1)
        squash = canvas.pick([-1, 1]) * canvas.log_uniform(0.1, 0.8)
        warp = np.array([[1, lean, -lean * feet], [0, squash, (1 - squash) * feet]])
    else:
        warp = np.array([[1, 0, rng.normal(0, 0.15) * tall], [0, 1, rng.uniform(0, 0.2) * tall]])
    softness = canvas.log_uniform(0.4, 1 + 0.05 * tall)
    return blur(cv2.warpAffine(alpha, warp, canvas.shape), softness) * rng.triangular(
        0.12, 0.35, 0.85
    )


def _person(canvas: Canvas, tall: float, whole: bool) -> Layer:
    for _ in range(4):
        pyramid, outline = load_cutout(canvas.pick(canvas.library.cutouts), True)
        height, width = pyramid[0].shape[:2]
        if not whole or height > 1.4 * width:
            break
    point = outline[canvas.rng.integers(len(outline))]
    degrees = canvas.rng.uniform(0, 360) if canvas.sometimes(0.1) else canvas.rng.normal(0, 7)
    rgba = canvas.place(pyramid, tall / height, point, degrees, cv2.BORDER_CONSTANT)
    return Layer.of(rgba)


def _near_person(canvas: Canvas) -> Layer:
    return _person(canvas, canvas.log_uniform(70, 340), whole=canvas.sometimes(0.5))


def _walkers(canvas: Canvas) -> Layer:
    tall = canvas.log_uniform(12, 110)
    layer = _person(canvas, tall, whole=True)
    for _ in range(canvas.rng.integers(1 + int(70 / tall))):
        layer = _person(canvas, tall * canvas.rng.uniform(0.7, 1.3), whole=True).over(layer)
    return layer


def _vehicles(canvas: Canvas) -> Layer:
    """Boxy bodies with cabins, windows and wheels, seen from the side or an end."""
    rng = canvas.rng
    picture = np.zeros((2 * canvas.size, 2 * canvas.size, 4), np.uint8)
    reach = canvas.log_uniform(8, 110)
    for _ in range(1 + rng.integers(1 + int(40 / reach))):
        turn = cv2.getRotationMatrix2D((0, 0), rng.normal(0, 14), reach * rng.uniform(0.7, 1.3))
        turn[:, 0] *= canvas.log_uniform(0.7, 2.6)
        turn[:, 2] = rng.uniform(0.1, 1.9, 2) * canvas.size
        paint = canvas.paint()
        glass = canvas.paint() * rng.uniform(0.1, 0.6)
        dark = np.full(3, rng.uniform(0.02, 0.15))
        roof = rng.uniform(0.4, 0.95)
        parts = [
            (dark, 0.6, 0.45, 0.2, 0.3),
            (dark, -0.6, 0.45, 0.2, 0.3),
            (paint * rng.uniform(0.8, 1.3), 0, -0.45, roof, rng.uniform(0.3, 0.6)),
            (paint, 0, 0.1, 1, 0.45),
            (glass, 0, -0.45, 0.8 * roof, 0.2),
            (paint * rng.uniform(0.2, 1), 0, 0.35, 0.95, 0.15),
            *(
                (canvas.paint(), *rng.uniform(-0.6, 0.6, 2) * (1, 0.5), 0.15, 0.08)
                for _ in range(3)
            ),
        ]
        for colour, x, y, across, down in parts:
            corners = (_ROUNDED + rng.normal(0, 0.05, _ROUNDED.shape)) * (across, down) + (x, y)
            outline = (corners @ turn[:, :2].T + turn[:, 2]).astype(np.int32)
            cv2.fillPoly(picture, [outline], [*(255 * np.clip(colour, 0, 1)).tolist(), 255])
    rgba = cv2.resize(picture, canvas.shape, interpolation=cv2.INTER_AREA) * np.float32(1 / 255)
    light, alpha = Layer.of(rgba)
    mirrored = canvas.photo(canvas.log_uniform(0.2, 1)) * rgb(alpha)
    return Layer(mix(light, mirrored, np.full_like(alpha, rng.uniform(0, 0.3))), alpha)


_ROUNDED = np.array(
    [(-0.75, -1), (0.75, -1), (1, -0.4), (1, 0.7), (0.85, 1), (-0.85, 1), (-1, 0.7), (-1, -0.4)]
)
