"""What stretches a few hundred cut-outs: props, new clothes and motion blur."""

import cv2
import numpy as np

from figureground._core.types import Floats
from figureground.training.composites.canvas import Canvas, Layer, blur, grid, mix, recolour, rgb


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


def make_backrest(canvas: Canvas, person: Floats) -> Layer:
    """A chair's back or a cushion, which shows behind the neck and shoulders like a coat."""
    rng = canvas.rng
    x, y, width, height = cv2.boundingRect((person > 0.5).view(np.uint8))
    middle = x + width * rng.normal(0.5, 0.08)
    half = width * rng.uniform(0.3, 0.6)
    top = y + min(height, 1.5 * width) * rng.uniform(0, 0.45)
    neck = rng.uniform(0.35, 1)
    shoulder = top + width * rng.uniform(0.1, 0.4)
    side = [(neck * half, top), (half, shoulder), (half, y + height * rng.uniform(0.6, 1.1))]
    corners = [(middle + dx, dy) for dx, dy in side] + [(middle - dx, dy) for dx, dy in side[::-1]]
    shape = np.zeros(canvas.shape, np.float32)
    cv2.fillPoly(shape, [np.array(corners, np.int32)], 1)
    rounding = 1 + width * rng.uniform(0.02, 0.08)
    inside = blur(shape, rounding)
    alpha = np.clip((inside - 0.5) * 1.5 * rounding + 0.5, 0, 1).astype(np.float32)
    pattern = canvas.pick([1.0, rng.uniform(0.05, 0.4), rng.uniform(0.05, 0.2)])
    cloth = recolour(
        canvas.photo(canvas.log_uniform(1, 3)), pattern, (1 - pattern) * canvas.paint()
    )
    padding = 1 - rng.uniform(0, 0.8) * (1 - inside) + 0.1 * canvas.field(5)
    return Layer(cloth * rgb(alpha * padding), alpha)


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
