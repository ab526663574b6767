"""Pictures with known people: labelled photos, cut-outs among other things, and empty scenes."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from figureground._core.types import Floats, Pixels
from figureground.training.composites.canvas import (
    Canvas,
    Layer,
    blur,
    grid,
    mix,
    recolour,
    rgb,
)
from figureground.training.composites.hair import add_hair
from figureground.training.composites.scenes import make_room, shade, shoot
from figureground.training.composites.subjects import dress, make_backrest, make_prop, smear
from figureground.training.labelling.labels import UNSURE
from figureground.training.people.photos import Part, Photo, load_photo
from figureground.vision.people.segmentation import OTHER_SIDE

_TRIES = 20  # at finding a photo with a pose


@dataclass
class Example:
    """A picture in 0..1 with its truth.

    `people` numbers them as `Label` does, and `posed` lists those whose `parts` are known.
    `is_exact` says that no model labelled it.
    """

    scene: Floats
    alpha: Floats
    people: Pixels
    parts: list[Part] = field(default_factory=list)
    posed: list[int] = field(default_factory=list)
    is_exact: bool = True

    @classmethod
    def empty(cls, scene: Floats) -> Example:
        shape = scene.shape[:2]
        return cls(scene, np.zeros(shape, np.float32), np.zeros(shape, np.uint8))

    def cover(self, layer: Layer, *, is_person: bool) -> int:
        """Put something in front, and return the number that it has in `people`."""
        number = int(self.people[self.people != UNSURE].max(initial=0)) + 1 if is_person else 0
        self.scene = layer.on(self.scene)
        self.alpha += (is_person - self.alpha) * layer.alpha
        hidden = layer.alpha > 0.5
        self.people[hidden] = number
        last = len(hidden) - 1
        self.parts = [
            part._replace(is_seen=False)
            if hidden[tuple(part.point[::-1].clip(0, last).astype(int))]
            else part
            for part in self.parts
        ]
        return number


def make_example(canvas: Canvas) -> Example:
    kinds = {photo_example: 0.5, _transplant: 0.2, _composite: 0.25, _nobody: 0.05}
    if not canvas.library.photos:
        kinds = {_composite: 0.9, _nobody: 0.1}
    example = list(kinds)[canvas.rng.choice(len(kinds), p=list(kinds.values()))](canvas)
    if canvas.sometimes(0.05):
        _double(canvas, example)
    if canvas.sometimes(0.04):
        # Black bars, or a desk.
        hidden = np.clip(-canvas.half_plane(canvas.size * canvas.rng.uniform(0.1, 0.35)), 0, 1)
        light = make_room(canvas) * canvas.pick([0, 1])
        example.cover(Layer(light * rgb(hidden), hidden), is_person=False)
    _film(canvas, example)
    return example


def whole_person(canvas: Canvas) -> Example:
    """Mostly someone whose pose is known, framed whole."""
    for _ in range(_TRIES if canvas.sometimes(0.85) else 0):
        photo = load_photo(*canvas.pick(canvas.library.photos))
        if any(part.kind and part.is_seen for part in photo.parts) or (
            photo.posed and canvas.sometimes(0.3)
        ):
            example = _warped(canvas, photo, _around_person(canvas, photo))
            for part in example.parts:
                if part.kind and part.is_seen and canvas.sometimes(0.2):
                    _add_glove(canvas, example, part)
            _film(canvas, example)
            return example
    return make_example(canvas)


def _add_glove(canvas: Canvas, example: Example, palm: Part) -> None:
    """Dye what has the palm's colour around it, and keep the shading."""
    y, x = grid(canvas.size)
    distance = np.hypot(x - float(palm.point[0]), y - float(palm.point[1])) / float(palm.radius)
    inner = example.scene[(distance < 0.7) & (example.alpha > 0.5)]
    if not len(inner):
        return
    skin = np.median(inner, 0) + 0.02
    shading = rgb(example.scene.sum(2) / skin.sum())
    is_alike = np.abs(example.scene - skin * shading).sum(2) < 0.2 * skin.sum()
    hand = is_alike & (shading[..., 0] > 0.4) & (distance < canvas.rng.uniform(1.8, 3))
    dye = canvas.paint() if canvas.sometimes(0.3) else canvas.rng.beta(0.5, 0.5, 3)
    glove = recolour(shading ** canvas.rng.uniform(0.3, 1), dye).clip(0, 1)
    example.scene = mix(example.scene, glove, blur(example.alpha * hand, 0.6))


def _around_person(canvas: Canvas, photo: Photo) -> Floats:
    person = photo.people == canvas.pick(photo.posed)
    x, y, width, height = cv2.boundingRect(person.view(np.uint8))
    scale = canvas.size * canvas.rng.uniform(0.7, 1.05) / max(width, height)
    centre = np.array([x + width / 2, y + height / 2]) + canvas.rng.normal(0, 0.05 * height, 2)
    return _warp(canvas, centre, canvas.rng.normal(0, 6), scale)


def _double(canvas: Canvas, example: Example) -> None:
    """One half of the picture twice, or beside its mirror image, as video effects make it.

    Backgrounds are tiled with their mirror images, so a network would learn that twins are scenery.
    """
    half = canvas.size // 2
    left = int(canvas.rng.integers(half // 2, half))
    order = canvas.pick([1, -1])

    def doubled(plane: np.ndarray, twin: np.ndarray) -> np.ndarray:
        return np.hstack([plane[:, left : left + half], twin[:, left : left + half][:, ::order]])

    people = example.people
    is_person = (people != 0) & (people != UNSURE)
    example.people = doubled(
        people, np.where(is_person, people + people[is_person].max(initial=0), people)
    )
    example.scene = doubled(example.scene, example.scene)
    example.alpha = doubled(example.alpha, example.alpha)
    example.parts = []
    example.posed = []


def _nobody(canvas: Canvas) -> Example:
    return Example.empty(make_room(canvas))


def photo_example(canvas: Canvas) -> Example:
    """A random view of a random labelled photo."""
    photo = load_photo(*canvas.pick(canvas.library.photos))
    return _warped(canvas, photo, _framing(canvas, photo))


def _warped(canvas: Canvas, photo: Photo, warp: Floats) -> Example:
    if (shrunk := np.hypot(*warp[0, :2])) < 0.8:
        photo = photo._replace(pixels=cv2.GaussianBlur(photo.pixels, (0, 0), 0.4 / shrunk))
    is_person = (photo.people != 0) & (photo.people != UNSURE)
    planes = np.dstack([photo.pixels, 255 * is_person.view(np.uint8)])
    placed = Layer.of(cv2.warpAffine(planes, warp, canvas.shape) * np.float32(1 / 255))
    people = cv2.warpAffine(photo.people, warp, canvas.shape, flags=cv2.INTER_NEAREST)
    inside = cv2.warpAffine(np.ones(is_person.shape, np.float32), warp, canvas.shape)
    scene = placed.light
    if inside.min() < 1:
        around = make_room(canvas) if canvas.sometimes(0.7) else np.zeros_like(scene)
        scene = Layer(scene, inside).on(around)
    is_mirrored = np.linalg.det(warp[:, :2]) < 0
    parts = [
        Part(
            OTHER_SIDE[part.kind] if is_mirrored else part.kind,
            warp @ (*part.point, 1),
            part.radius * shrunk,
            part.is_seen,
        )
        for part in photo.parts
    ]
    return Example(scene, placed.alpha, people, parts, photo.posed, not photo.people.any())


def _framing(canvas: Canvas, photo: Photo) -> Floats:
    """The map from a photo to the canvas: all of it, a part, a close-up, or a distant view."""
    rng = canvas.rng
    size = np.array(photo.people.shape[::-1])
    filling = canvas.size / size.min()
    zoom = canvas.pick([canvas.log_uniform(0.8, 1.3)] * 2 + [canvas.log_uniform(1.1, 2.2)])
    scale = filling * (canvas.log_uniform(0.35, 0.8) if canvas.sometimes(0.1) else zoom)
    people = np.argwhere((photo.people[::4, ::4] != 0) & (photo.people[::4, ::4] != UNSURE))
    centre = 4.0 * people[rng.integers(len(people)), ::-1] if len(people) else size * rng.random(2)
    if photo.parts and canvas.sometimes(0.5):
        centre = (centre + canvas.pick(photo.parts).point) / 2
    half = np.minimum(canvas.size / scale, size) / 2
    centre = np.clip(centre + rng.normal(0, 0.3, 2) * half, half, size - half)
    degrees = (
        rng.uniform(-180, 180) if canvas.sometimes(0.04) else rng.normal(0, 7) * rng.integers(2)
    )
    return _warp(canvas, centre, degrees, scale)


def _warp(canvas: Canvas, centre: Floats, degrees: float, scale: float) -> Floats:
    """The map that puts `centre` in the middle, mirrored or not and a little stretched."""
    warp = cv2.getRotationMatrix2D((0, 0), degrees, scale)
    warp[:, 0] *= canvas.pick([-1, 1]) * canvas.rng.uniform(0.9, 1.12)
    warp[:, 2] = canvas.size / 2 - warp[:, :2] @ centre
    return warp


def _transplant(canvas: Canvas) -> Example:
    """A photo's largest person in a room, or among the people of another photo."""
    donor = photo_example(canvas)
    areas = np.bincount(donor.people.ravel(), minlength=UNSURE + 1)[1:UNSURE]
    if not areas.any():
        return donor
    number = int(areas.argmax()) + 1
    example = photo_example(canvas) if canvas.sometimes(0.25) else _nobody(canvas)
    alpha = blur((donor.people == number).astype(np.float32), 0.7) * donor.alpha
    layer = Layer(donor.scene * rgb(alpha), alpha)
    # Without these, anything that was pasted would be a person.
    thing = make_backrest(canvas, alpha) if canvas.sometimes(0.5) else make_prop(canvas)
    example.cover(thing, is_person=False)
    new_number = example.cover(
        smear(canvas, layer, 9) if canvas.sometimes(0.4) else layer, is_person=True
    )
    if number in donor.posed:
        first = len(OTHER_SIDE) * donor.posed.index(number)
        example.parts += donor.parts[first : first + len(OTHER_SIDE)]
        example.posed = [*example.posed, new_number]
    example.is_exact = False
    return example


def _composite(canvas: Canvas) -> Example:
    """Cut-outs, whose soft outlines are known better than any photo's."""
    example = (
        photo_example(canvas)
        if canvas.library.photos and canvas.sometimes(0.25)
        else _nobody(canvas)
    )
    tall = canvas.log_uniform(160, 520) if canvas.sometimes(0.8) else canvas.log_uniform(35, 160)
    for _ in range(canvas.pick([1, 1, 1, 2, 3 if tall < 200 else 2])):
        if canvas.sometimes(0.4):
            example.cover(make_prop(canvas), is_person=False)
        person = _cutout(canvas, tall * canvas.rng.uniform(0.7, 1.3), example.scene)
        if canvas.sometimes(0.3):
            example.cover(make_backrest(canvas, person.alpha), is_person=False)
        example.scene = shade(canvas, example.scene, person.alpha)
        example.cover(person, is_person=True)
    return example


def _cutout(canvas: Canvas, tall: float, scene: Floats) -> Layer:
    pyramid = canvas.cutout(clean=canvas.sometimes(0.5)).pyramid
    height, width = pyramid[0].shape[:2]
    is_portrait = height < 1.4 * width
    point = np.array([width / 2, height / 2])
    if not is_portrait and canvas.sometimes(0.3):
        # From the waist up, as a speaker is filmed.
        tall = 1.6 * tall
        point = np.array([width / 2, height / 5])
    degrees = canvas.rng.uniform(-90, 90) if canvas.sometimes(0.06) else canvas.rng.normal(0, 5)
    scale = tall / height * (0.8 if is_portrait else 1)
    layer = Layer.of(canvas.place(pyramid, scale, point, degrees, cv2.BORDER_CONSTANT))
    layer = dress(canvas, layer, scene) if canvas.sometimes(0.4) else layer
    layer = add_hair(canvas, layer) if canvas.sometimes(0.1) else layer
    return smear(canvas, layer, 8) if canvas.sometimes(0.15) else layer


def _film(canvas: Canvas, example: Example) -> None:
    """What video does to a picture: poor light, blur, noise and compression."""
    rng = canvas.rng
    scene = example.scene
    if canvas.sometimes(0.12):
        # Limbs and hair that move fast.
        scene, example.alpha = smear(canvas, Layer(scene, example.alpha), 8)
    if canvas.sometimes(0.6):
        gain = canvas.log_uniform(0.55, 1.4) * rng.normal(1, 0.06, 3)
        scene = recolour(scene, gain, rng.normal(0, 0.05))
    if canvas.sometimes(0.06):
        # Exposed for the shade, so that skin burns out.
        scene = recolour(scene, canvas.log_uniform(1.4, 2.8), -rng.uniform(0, 0.4))
    if canvas.sometimes(0.25):
        scene = blur(scene, canvas.log_uniform(0.4, 1.5))
    if canvas.sometimes(0.15):
        gray = rgb(cv2.cvtColor(scene, cv2.COLOR_RGB2GRAY))
        scene = mix(scene, gray, np.full_like(grid(canvas.size)[0], min(1, rng.uniform(0.3, 1.4))))
    example.scene = shoot(canvas, scene, canvas.log_uniform(0.3, 5)) * np.float32(1 / 255)
