"""Composites with known alpha, each with a flawed plate."""

from typing import NamedTuple

import cv2
import numpy as np

from figureground._core.types import Floats, Pixels
from figureground.training.composites.canvas import Canvas, Layer, blur, rgb
from figureground.training.composites.scenes import (
    make_room,
    misalign,
    reflect,
    relight,
    shade,
    shoot,
)
from figureground.training.composites.subjects import displace, make_prop, make_subject


class Composite(NamedTuple):
    """What the camera saw, and the truth behind it."""

    frame: Pixels
    plate: Pixels
    covered: Floats  # 1 where the plate shows the scene
    alpha: Floats
    light: Floats  # premultiplied foreground
    behind: Floats  # the background as it is in the frame, with shadows
    people: Floats  # the alpha of what is a person
    needs_people: bool  # whether the plate hides so much that only they can be found


def make_composite(canvas: Canvas, *, is_bare: bool = False) -> Composite:
    """One random training example; a bare one has no plate at all."""
    scene = make_room(canvas)
    needs_people = is_bare or canvas.sometimes(0.33 if canvas.zoom == 1 else 0.25)
    if needs_people and canvas.sometimes(0.3):
        # Without these, anything that was pasted would be the subject.
        thing = make_prop(canvas)
        scene = thing.on(scene)
    # With no plate to go by, a network that expects hair everywhere draws a haze.
    hairiness = 0.3 if is_bare else 1
    subject, people = make_subject(canvas, scene, props=not needs_people, hairiness=hairiness)
    behind = np.clip(reflect(canvas, shade(canvas, scene, subject.alpha), subject), 0, 1)
    if canvas.zoom == 1 and canvas.sometimes(0.06):
        # Only the shadow is in view.
        subject = Layer(0 * subject.light, 0 * subject.alpha)
        people = 0 * people
    if is_bare:
        return _bare_composite(canvas, subject, behind, people)
    plate = relight(canvas, misalign(canvas, scene))
    if canvas.sometimes(0.25):
        sigma = canvas.log_uniform(0.35, 0.6 + 0.4 * canvas.zoom)
        refocused = canvas.sometimes(0.4)
        behind, plate = (blur(behind, sigma), plate) if refocused else (behind, blur(plate, sigma))
    covered = np.ones(canvas.shape, np.float32)
    if needs_people:
        covered = _around_a_stay(canvas, subject) * np.float32(canvas.sometimes(0.45))
    elif canvas.sometimes(0.2 if canvas.zoom == 1 else 0.07):
        depth = canvas.log_uniform(2, 20) if canvas.sometimes(0.8) else canvas.log_uniform(20, 70)
        covered = (canvas.half_plane(depth * canvas.zoom) > 0).astype(np.float32)
    light = subject.light
    if canvas.sometimes(0.06):
        light, behind, plate = (
            rgb(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)) for image in (light, behind, plate)
        )
    noise = canvas.log_uniform(0.3, 4) if canvas.zoom == 1 else canvas.log_uniform(0.7, 6)
    frame = shoot(canvas, light + behind * rgb(1 - subject.alpha), noise)
    plate_shot = shoot(canvas, plate, noise * canvas.rng.uniform(0.4, 1.3))
    return Composite(frame, plate_shot, covered, subject.alpha, light, behind, people, needs_people)


def _bare_composite(canvas: Canvas, subject: Layer, behind: Floats, people: Floats) -> Composite:
    if canvas.sometimes(0.25):
        # A lens that is focused on the subject.
        behind = blur(behind, canvas.log_uniform(0.4, 1.5) * canvas.zoom)
    frame = shoot(canvas, subject.on(behind), canvas.log_uniform(0.3, 4))
    covered = np.zeros(canvas.shape, np.float32)
    return Composite(frame, frame, covered, subject.alpha, subject.light, behind, people, True)


def _around_a_stay(canvas: Canvas, subject: Layer) -> Floats:
    """What a plate from footage shows, if the subject has only ever shifted about."""
    usual = displace(canvas, subject, canvas.log_uniform(1, 20) * canvas.zoom).alpha
    margin = 1 + 2 * round(canvas.log_uniform(1, 12) * canvas.zoom)
    return (cv2.dilate(usual, np.ones((margin, margin), np.uint8)) < 0.5).astype(np.float32)
