"""Foregrounds: real cut-outs stretched with props, hair, new clothes and motion blur."""

import cv2
import numpy as np

from figureground._core.types import Floats
from figureground.training.composites.canvas import Canvas, Layer, blur, grid, mix, recolour, rgb
from figureground.training.composites.hair import add_hair
from figureground.training.composites.library import load_cutout


def make_subject(
    canvas: Canvas, scene: Floats, *, props: bool = True, hairiness: float = 1
) -> tuple[Layer, Floats]:
    """Everything that stands in front of `scene`, and the alpha of the people among it."""
    is_person = not props or canvas.sometimes(0.88)
    layer = dress(canvas, _person(canvas) if is_person else make_prop(canvas), scene)
    people = layer.alpha * np.float32(is_person)
    if canvas.sometimes(hairiness * (0.35 if canvas.zoom == 1 else 0.5)):
        layer = add_hair(canvas, layer)
    for make, probability in (_person, 0.15), (make_prop, 0.2 * props):
        if canvas.sometimes(probability):
            other = dress(canvas, make(canvas), scene)
            layer = other.over(layer) if canvas.sometimes(0.5) else layer.over(other)
            people = np.maximum(people, other.alpha) if make is _person else people
    if canvas.sometimes(0.18):
        layer = smear(canvas, layer)
    elif canvas.sometimes(0.2):
        sigma = canvas.log_uniform(0.4, 0.5 + 0.4 * canvas.zoom)
        layer = Layer(blur(layer.light, sigma), blur(layer.alpha, sigma))
    return layer, people


def _person(canvas: Canvas) -> Layer:
    pyramid, outline = load_cutout(canvas.pick(canvas.library.cutouts), canvas.sometimes(0.65))
    height, width = pyramid[0].shape[:2]
    if height > 1.5 * width and canvas.sometimes(0.55 if canvas.zoom > 1 else 0.3):
        # Portraits have the hair that the networks most need to see, so draw again.
        return _person(canvas)
    tall = canvas.log_uniform(130, 480) if canvas.sometimes(0.8) else canvas.log_uniform(30, 130)
    scale = min(tall * canvas.zoom / height, canvas.rng.uniform(1.2, 2))
    point = outline[canvas.rng.integers(len(outline))]
    if canvas.zoom == 1 and canvas.sometimes(0.4):
        feet = outline[-1]
        middle = np.array([width // 2, canvas.rng.integers(height)])
        point = feet if height > 1.5 * width and canvas.sometimes(0.7) else middle
    degrees = canvas.rng.uniform(0, 360) if canvas.sometimes(0.12) else canvas.rng.normal(0, 5)
    rgba = canvas.place(pyramid, scale, point, degrees, cv2.BORDER_CONSTANT)
    return Layer.of(rgba)


def make_prop(canvas: Canvas) -> Layer:
    """A box, a blob, sticks or a hand's fingers, in one colour or with a photo on it."""
    rng = canvas.rng
    mask = np.zeros((2 * canvas.size,) * 2, np.uint8)
    centre = rng.uniform(0.2, 1.8, 2) * canvas.size
    reach = 2 * canvas.log_uniform(8, 60) * canvas.zoom**0.7
    for _ in range(rng.integers(1, 4)):
        at = centre + rng.normal(0, reach / 2, 2)
        extent = reach * rng.uniform(0.3, 2, 2)
        box = (at.tolist(), extent.tolist(), rng.uniform(0, 180))
        kind = rng.integers(4)
        if kind == 0:
            cv2.ellipse(mask, box, 255, -1)
        elif kind == 1:
            cv2.fillPoly(mask, [cv2.boxPoints(box).astype(np.int32)], 255)
        else:
            thickness = 2 + int(reach * canvas.log_uniform(0.03, 0.35))
            heading = rng.uniform(0, 7)
            for angle in heading + rng.normal(0, 0.5, 1 if kind == 2 else 5):
                tip = at + 1.5 * extent[0] * np.array([np.cos(angle), np.sin(angle)])
                cv2.line(mask, at.astype(int).tolist(), tip.astype(int).tolist(), 255, thickness)
    alpha = cv2.resize(mask, canvas.shape, interpolation=cv2.INTER_AREA) * np.float32(1 / 255)
    alpha = blur(alpha, rng.uniform(0.3, 0.5 + 0.1 * canvas.zoom))
    pattern = canvas.pick([1.0, rng.random(), rng.uniform(0, 0.15)])
    photo = canvas.photo(canvas.log_uniform(0.3, 1.5) * canvas.zoom)
    return Layer(recolour(photo, pattern, (1 - pattern) * canvas.paint()) * rgb(alpha), alpha)


def dress(canvas: Canvas, layer: Layer, scene: Floats) -> Layer:
    """Change the subject's light and clothes, at times to the colour of what it hides."""
    rng = canvas.rng
    alpha = layer.alpha
    weight = float(alpha.sum())
    if weight < 1:
        return layer
    colour = np.minimum(layer.light / rgb(np.maximum(alpha, 1e-3)), 1)
    if canvas.sometimes(0.12):
        colour = cv2.transform(colour, np.eye(3, dtype=np.float32)[rng.permutation(3)])
    colour = recolour(colour, rng.uniform(0.55, 1.2) * rng.normal(1, 0.05, 3), rng.normal(0, 0.02))
    if canvas.sometimes(0.45):
        hidden = np.divide(cv2.sumElems(scene * rgb(alpha))[:3], weight)
        cloth = hidden + rng.normal(0, 0.02, 3) + rng.normal(0, 0.04)
        cloth = cloth if canvas.sometimes(0.5 if canvas.zoom == 1 else 0.25) else canvas.paint()
        region = np.clip(canvas.field(3) * 8 + rng.uniform(0, 10), 0, 1)
        gray = cv2.cvtColor(colour, cv2.COLOR_RGB2GRAY)
        folds = gray - float((gray * alpha * region).sum() / ((alpha * region).sum() + 1e-3))
        colour = mix(colour, recolour(rgb(folds), canvas.log_uniform(0.1, 0.8), cloth), region)
    if canvas.sometimes(0.3):
        colour = colour * rgb(1 + 0.15 * canvas.field(4))
    return Layer(np.clip(colour, 0, 1) * rgb(alpha), alpha)


def displace(canvas: Canvas, layer: Layer, reach: float) -> Layer:
    """The same figure a moment away: its parts have moved by about `reach` pixels."""
    y, x = grid(canvas.size)
    flow = canvas.field(4, 2) * (reach * canvas.rng.uniform(0, 0.7))
    across, down = (canvas.rng.normal(0, reach, 2) * (1, 0.6)).astype(np.float32)
    x, y = x + flow[..., 0] + across, y + flow[..., 1] + down
    edge = cv2.BORDER_REPLICATE
    return Layer(*(cv2.remap(part, x, y, cv2.INTER_LINEAR, borderMode=edge) for part in layer))


def smear(canvas: Canvas, layer: Layer, reach: float = 3.5) -> Layer:
    """Motion blur, over all of the subject or fading out across it as on a swung arm."""
    radius = max(1, round(canvas.log_uniform(0.8, reach) * canvas.zoom))
    angle = canvas.rng.uniform(0, np.pi)
    y, x = grid(2 * radius + 1) - radius
    streak = np.clip(1 - np.abs(x * np.sin(angle) - y * np.cos(angle)), 0, 1).astype(np.float32)
    streak /= streak.sum()
    moving = np.clip(canvas.field(2) + 1, 0, 1)
    light, alpha = (cv2.filter2D(part, -1, streak) for part in layer)
    return Layer(mix(layer.light, light, moving), layer.alpha + (alpha - layer.alpha) * moving)
