"""Short takes with known alpha: composites with a flawed plate or none, and labelled photos."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from figureground._core.jit import kernel
from figureground._core.types import Floats, Pixels
from figureground.training.composites.canvas import Canvas, Layer, blur, recolour, rgb
from figureground.training.composites.motion import (
    Motion,
    body_motion,
    camera_motion,
    presharpened,
)
from figureground.training.composites.scenes import (
    film,
    make_room,
    misalign,
    reflect,
    relight,
    shade,
    shoot,
)
from figureground.training.composites.subjects import displace, make_backrest, make_prop, smear
from figureground.training.labelling.labels import UNSURE
from figureground.training.matting.figures import make_figures
from figureground.training.people.examples import photo_example
from figureground.vision.shapes import grow

FRAMES = 5
_LONGEST_BLUR = 5  # coarse pixels to each side
_LABEL_ERROR = 3  # pixels to each side of a labelled outline, in which the truth is not known


class Take(NamedTuple):
    """What the camera saw in each of `FRAMES` frames, and the truth behind it."""

    frames: list[Pixels]
    plates: list[Pixels]
    covered: Floats  # 1 where the plate shows the scene
    subjects: list[Floats]  # premultiplied RGBA
    behinds: list[Floats]  # the background with its shadows, in the first three of four planes
    known: Floats | None = None  # 1 where a label's alpha holds; None if it is exact everywhere
    needs_people: bool = True  # whether the plate hides so much that only they can be found


def take_with_plate(canvas: Canvas) -> Take:
    """Anything in front of a scene, with the flaws that alignment and fitting leave in a plate."""
    needs_people = canvas.sometimes(0.2)
    scene, figures = _stage(canvas, only_people=needs_people)
    plate = relight(canvas, misalign(canvas, scene))
    if canvas.sometimes(0.2):
        sigma = canvas.log_uniform(0.35, 0.6 + 0.4 * canvas.zoom)
        refocused = canvas.sometimes(0.4)
        scene, plate = (blur(scene, sigma), plate) if refocused else (scene, blur(plate, sigma))
    if canvas.sometimes(0.04):
        scene, plate = _gray(scene), _gray(plate)
        figures = [one._replace(light=_gray(one.light)) for one in figures]
    noise = _noise(canvas)
    plate_shot = shoot(canvas, plate, noise * canvas.rng.uniform(0.4, 1.3))
    plates = [plate_shot] * FRAMES
    camera = None
    if canvas.sometimes(0.3):
        camera = camera_motion(canvas, canvas.log_uniform(0.1, 2) * canvas.zoom, FRAMES)
        errors = canvas.rng.normal(0, 0.04, FRAMES)
        plates = [camera.apply(plate_shot, frame, error) for frame, error in enumerate(errors)]
    take = _act(canvas, scene, figures, camera, noise, drift=0.003)
    covered = _coverage(canvas, figures, needs_people)
    return take._replace(plates=plates, covered=covered, needs_people=needs_people)


def take_without_plate(canvas: Canvas) -> Take:
    """People in front of a scene that may move as it likes."""
    scene, figures = _stage(canvas, only_people=True)
    if canvas.sometimes(0.25):
        # A lens that is focused on the subject.
        scene = blur(scene, canvas.log_uniform(0.4, 1.5) * canvas.zoom)
    make_motion = canvas.pick([None, None, None, camera_motion, camera_motion, body_motion])
    pace = canvas.log_uniform(0.1, 3) * canvas.zoom
    camera = make_motion(canvas, pace, FRAMES) if make_motion else None
    return _act(canvas, scene, figures, camera, _noise(canvas), drift=0.01)


def take_of_photo(canvas: Canvas) -> Take:
    """A labelled photo, for its real edges, shadows and background. It moves as one."""
    example = photo_example(canvas)
    motion = body_motion(canvas, _pace(canvas), FRAMES)
    planes = cv2.merge([example.scene, example.alpha])
    moved = [Layer.of(motion.apply(planes, frame)) for frame in range(FRAMES)]
    is_unsure = (example.people == UNSURE).view(np.uint8)
    doubtful = np.zeros(canvas.shape, bool)
    for frame, (_, alpha) in enumerate(moved):
        doubtful |= (motion.apply(is_unsure, frame) > 0) | grow(alpha > 0.5, 1) & (alpha <= 0.5)
    frames = film(canvas, [one.light for one in moved], _noise(canvas))
    return Take(
        frames,
        frames,
        np.zeros(canvas.shape, np.float32),
        [cv2.merge([light * rgb(alpha), alpha]) for light, alpha in moved],
        [_with_fourth_plane(light) for light, _ in moved],
        known=(~grow(doubtful, _LABEL_ERROR)).astype(np.float32),
    )


def _stage(canvas: Canvas, *, only_people: bool) -> tuple[Floats, list[Layer]]:
    scene = make_room(canvas)
    if canvas.sometimes(0.08):
        # A window or the sky, burnt out.
        scene = np.minimum(recolour(scene, canvas.log_uniform(1.5, 4), 0.1), 1)
    figures = make_figures(canvas, scene, only_people=only_people)
    # Without these, anything that was pasted would be the subject.
    if only_people and canvas.sometimes(0.25):
        scene = make_prop(canvas).on(scene)
    if only_people and canvas.sometimes(0.15):
        scene = make_backrest(canvas, figures[0].alpha).on(scene)
    return scene, figures


def _act(
    canvas: Canvas,
    scene: Floats,
    figures: list[Layer],
    camera: Motion | None,
    noise: float,
    drift: float,
) -> Take:
    """Move and film it all. The exposure changes by about `drift` from frame to frame."""
    paces = [_pace(canvas) for _ in figures]
    motions = [body_motion(canvas, pace, FRAMES) for pace in paces]
    shaded = reflect(canvas, shade(canvas, scene, figures[0].alpha), figures[0])
    # As a share of the light, so that it can move with the figure.
    shading = _with_fourth_plane((np.clip(shaded, 0, 1) + 0.02) / (scene + 0.02))
    sprites = [
        presharpened(cv2.merge(_out_of_focus(canvas, figure, pace)))
        for figure, pace in zip(figures, paces, strict=True)
    ]
    if canvas.sometimes(0.03):
        # Only the shadow is in view.
        sprites = [0 * sprite for sprite in sprites]
    scene = _with_fourth_plane(scene)
    subjects = []
    behinds = []
    lights = []
    for frame, gains in enumerate(_exposures(canvas, drift)):
        subject, *nearer = (
            one.apply(sprite, frame) for one, sprite in zip(motions, sprites, strict=True)
        )
        for other in nearer:
            subject = other + subject * cv2.merge([1 - other[..., 3].clip(0, 1)] * 4)
        behind = motions[0].apply(shading, frame)
        lights.append(
            _light(subject, behind, camera.apply(scene, frame) if camera else scene, gains)
        )
        subjects.append(subject)
        behinds.append(behind)
    frames = film(canvas, lights, noise)
    return Take(frames, frames, np.zeros(canvas.shape, np.float32), subjects, behinds)


def _pace(canvas: Canvas) -> float:
    return canvas.log_uniform(0.05, 14) * canvas.zoom * canvas.sometimes(0.95)


def _noise(canvas: Canvas) -> float:
    return canvas.log_uniform(0.3, 3) if canvas.zoom == 1 else canvas.log_uniform(0.6, 5)


def _out_of_focus(canvas: Canvas, figure: Layer, pace: float) -> Layer:
    """Blurred by its motion, at times, or by the lens."""
    if pace > canvas.zoom and canvas.sometimes(0.5):
        return smear(canvas, figure, min(pace / canvas.zoom, _LONGEST_BLUR))
    if canvas.sometimes(0.15):
        sigma = canvas.log_uniform(0.4, 0.5 + 0.4 * canvas.zoom)
        return Layer(blur(figure.light, sigma), blur(figure.alpha, sigma))
    return figure


def _exposures(canvas: Canvas, drift: float) -> Iterator[Floats]:
    """Each frame's gain for each row, with the bands that lamps roll through them."""
    rng = canvas.rng
    rows = np.arange(canvas.size) * rng.uniform(2, 12) / canvas.size
    bands = 0.015 * canvas.sometimes(0.08)
    for level in rng.normal(0, drift, FRAMES).cumsum():
        yield (1 + level + bands * np.sin(rows + rng.uniform(0, 7))).astype(np.float32)


def _coverage(canvas: Canvas, figures: list[Layer], needs_people: bool) -> Floats:
    if needs_people:
        # What a plate from the footage shows, if the subject has only ever shifted about.
        usual = displace(canvas, figures[0], canvas.log_uniform(1, 20) * canvas.zoom).alpha
        return (~grow(usual > 0.5, round(canvas.log_uniform(1, 10) * canvas.zoom))).astype(
            np.float32
        )
    if canvas.sometimes(0.12):
        depth = canvas.log_uniform(2, 20) if canvas.sometimes(0.8) else canvas.log_uniform(20, 70)
        return (canvas.half_plane(depth * canvas.zoom) > 0).astype(np.float32)
    return np.ones(canvas.shape, np.float32)


@kernel
def _light(subject: Floats, behind: Floats, scene: Floats, gains: Floats) -> Floats:
    """RGB of the subject before the scene. It, and the shading in `behind`, become the truth."""
    light = np.empty((scene.shape[0], scene.shape[1], 3), np.float32)
    zero, one = np.float32(0), np.float32(1)
    for y in range(scene.shape[0]):
        for x in range(scene.shape[1]):
            alpha = subject[y, x, 3] = min(max(subject[y, x, 3], zero), one)
            for c in range(3):
                front = subject[y, x, c] = min(max(subject[y, x, c] * gains[y], zero), alpha)
                back = behind[y, x, c] = min(behind[y, x, c] * scene[y, x, c] * gains[y], one)
                light[y, x, c] = front + back * (one - alpha)
    return light


def _with_fourth_plane(image: Floats) -> Floats:
    """OpenCV moves four planes twice as fast as three."""
    return cv2.cvtColor(image, cv2.COLOR_RGB2RGBA)


def _gray(image: Floats) -> Floats:
    return rgb(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY))
