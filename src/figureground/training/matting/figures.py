"""Who and what stands in front of the scene: cut-outs and props, with hair, fur and gaps."""

import cv2
import numpy as np

from figureground._core.types import Floats
from figureground.training.composites.canvas import Canvas, Layer, blur, rgb
from figureground.training.composites.hair import add_fur, add_hair, add_mane
from figureground.training.composites.subjects import dress, make_prop

_GAP_DEPTH = 2, 12  # coarse pixels inside the outline


def make_figures(canvas: Canvas, scene: Floats, *, only_people: bool) -> list[Layer]:
    """One or two things that move apart, the nearer last.

    Without a plate there are `only_people`, and less hair: a network that expects it everywhere
    draws a haze.
    """
    if only_people:
        figures = [_person(canvas, scene, hairiness=0.4)]
    else:
        is_person = canvas.sometimes(0.85)
        figure = _person(canvas, scene, hairiness=0.45) if is_person else _thing(canvas, scene)
        figures = [_with_gaps(canvas, figure) if canvas.sometimes(0.3) else figure]
    if canvas.sometimes(0.15):
        figures.append(_person(canvas, scene, hairiness=0.1))
    elif not only_people and canvas.sometimes(0.2):
        figures.append(_thing(canvas, scene))
    return figures[:: canvas.pick([1, -1])]


def _person(canvas: Canvas, scene: Floats, hairiness: float) -> Layer:
    rng = canvas.rng
    pyramid, outline = canvas.cutout(clean=canvas.sometimes(0.65))
    height, width = pyramid[0].shape[:2]
    tall = canvas.log_uniform(120, 420) if canvas.sometimes(0.85) else canvas.log_uniform(30, 120)
    scale = min(tall * canvas.zoom / height, rng.uniform(1.3, 2.6))
    # The higher of two points is more often on a head.
    point = outline[rng.integers(len(outline), size=canvas.pick([1, 2])).min()]
    # Nearer the middle, more of the outline is in view.
    inward = min(rng.uniform(0, 0.4) * canvas.size / (scale * max(height, width) / 2), 1)
    point = point + inward * (np.array([width, height]) / 2 - point)
    if height > 1.5 * width and canvas.sometimes(0.12):
        point = outline[-1]  # the feet, and their shadow
    degrees = rng.uniform(0, 360) if canvas.sometimes(0.06) else rng.normal(0, 5)
    layer = Layer.of(canvas.place(pyramid, scale, point, degrees, cv2.BORDER_CONSTANT))
    if scale > 1 and canvas.sometimes(0.35):
        layer = _hardened(layer, rng.uniform(1, 1.5 * scale))
    layer = dress(canvas, layer, scene) if canvas.sometimes(0.8) else layer
    if not canvas.sometimes(hairiness):
        return layer
    return canvas.pick([add_hair, add_hair, add_mane])(canvas, layer)


def _thing(canvas: Canvas, scene: Floats) -> Layer:
    layer = dress(canvas, make_prop(canvas), scene)
    return add_fur(canvas, layer) if canvas.sometimes(0.55) else layer


def _hardened(layer: Layer, steepness: float) -> Layer:
    """An enlarged cut-out's outline is softer than a camera would show it."""
    alpha: Floats = np.clip(0.5 + steepness * (layer.alpha - 0.5), 0, 1)
    return Layer(layer.light * rgb(np.divide(alpha, np.maximum(layer.alpha, 1e-3))), alpha)


def _with_gaps(canvas: Canvas, layer: Layer) -> Layer:
    """Slits and small holes, as between an arm and the body."""
    rng = canvas.rng
    depth = cv2.distanceTransform((layer.alpha > 0.5).view(np.uint8), cv2.DIST_L1, 3) / canvas.zoom
    places = np.argwhere((depth > _GAP_DEPTH[0]) & (depth < _GAP_DEPTH[1]))
    gaps = np.zeros(canvas.shape, np.uint8)
    for y, x in places[rng.integers(len(places), size=3)] if len(places) else []:
        sides = np.array([canvas.log_uniform(0.7, 4), canvas.log_uniform(2, 10)]) * canvas.zoom
        corners = cv2.convexHull((rng.normal(0, sides, (5, 2)) + np.array([x, y])).astype(np.int32))
        cv2.fillPoly(gaps, [corners], 255, cv2.LINE_AA)
    left = blur(~gaps * np.float32(1 / 255), rng.uniform(0.4, 0.9))
    return Layer(layer.light * rgb(left), layer.alpha * left)
