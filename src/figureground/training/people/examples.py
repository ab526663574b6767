"""Pictures with known people: photos cropped hard, and cut-outs among other things."""

import cv2
import numpy as np

from figureground._core.types import Floats, Pixels
from figureground.training.composites.canvas import Canvas, Layer, blur, mix, recolour, rgb
from figureground.training.composites.library import load_cutout, load_photo
from figureground.training.composites.scenes import make_room, shade, shoot
from figureground.training.composites.subjects import dress, make_prop, smear


def make_example(canvas: Canvas) -> tuple[Pixels, Floats, bool]:
    """A picture, the alpha of its people, and whether it may hold unlabelled bystanders."""
    is_photo = bool(canvas.library.photos) and canvas.chance(0.4)
    if is_photo:
        scene, alpha = _photo(canvas)
    else:
        scene, alpha = make_room(canvas), np.zeros(canvas.shape, np.float32)
    tall = canvas.log_uniform(90, 450) if canvas.chance(0.7) else canvas.log_uniform(25, 90)
    for _ in range(
        canvas.pick([0, 0, 0, 1] if is_photo else [0, 1, 1, 1, 2, 3 if tall < 150 else 1])
    ):
        # Without these, anything that was pasted would be a person.
        if canvas.chance(0.4):
            scene, alpha = _paste(make_prop(canvas), scene, alpha, 0)
        person = _person(canvas, tall * canvas.rng.uniform(0.7, 1.3), scene)
        scene, alpha = _paste(person, shade(canvas, scene, person.alpha), alpha, 1)
    if canvas.chance(0.25):
        scene, alpha = _paste(make_prop(canvas), scene, alpha, 0)
    if canvas.chance(0.1):
        # A desk or a parapet.
        hidden = np.clip(-canvas.half_plane(canvas.size * canvas.rng.uniform(0.1, 0.4)), 0, 1)
        scene, alpha = mix(scene, make_room(canvas), hidden), alpha * (1 - hidden)
    return _film(canvas, scene), alpha, is_photo


def _photo(canvas: Canvas) -> tuple[Floats, Floats]:
    pyramid, outline = load_photo(canvas.pick(canvas.library.photos))
    scale = canvas.log_uniform(110, 480) / len(pyramid[0])
    point, degrees = outline[canvas.rng.integers(len(outline))], canvas.rng.normal(0, 6)
    rgba = canvas.place(pyramid, scale, point, degrees, cv2.BORDER_REFLECT)
    return Layer.of(rgba)


def _person(canvas: Canvas, tall: float, scene: Floats) -> Layer:
    pyramid, outline = load_cutout(canvas.pick(canvas.library.cutouts), True)
    height, width = pyramid[0].shape[:2]
    is_portrait = height < 1.4 * width
    point = outline[canvas.rng.integers(len(outline))]
    if not is_portrait and canvas.chance(0.25):
        # From the waist up, as a speaker is filmed.
        tall, point = 1.6 * tall, np.array([width // 2, height // 5])
    degrees = canvas.rng.uniform(-90, 90) if canvas.chance(0.08) else canvas.rng.normal(0, 6)
    scale = tall / height * (0.6 if is_portrait else 1)
    rgba = canvas.place(pyramid, scale, point, degrees, cv2.BORDER_CONSTANT)
    layer = Layer.of(rgba)
    layer = dress(canvas, layer, scene) if canvas.chance(0.4) else layer
    return smear(canvas, layer) if canvas.chance(0.1) else layer


def _paste(layer: Layer, scene: Floats, alpha: Floats, label: int) -> tuple[Floats, Floats]:
    return layer.on(scene), alpha + (label - alpha) * layer.alpha


def _film(canvas: Canvas, scene: Floats) -> Pixels:
    rng = canvas.rng
    scene = recolour(
        scene, canvas.log_uniform(0.6, 1.35) * rng.normal(1, 0.05, 3), rng.normal(0, 0.04)
    )
    if canvas.chance(0.4):
        scene = blur(scene, canvas.log_uniform(0.4, 1.3))
    if canvas.chance(0.08):
        scene = rgb(cv2.cvtColor(scene, cv2.COLOR_RGB2GRAY))
    return shoot(canvas, scene, canvas.log_uniform(0.3, 5))
