"""Labelled photos as training reads them: who is where, and which heads and palms are known."""

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from figureground._core.errors import InputError
from figureground._core.types import Floats, Mask, Pixels
from figureground.training.labelling.holistic import FACE, HAND_JOINTS, LANDMARKS, PALMS
from figureground.training.labelling.labels import UNSURE, Label, own_mask, read_label, read_photo
from figureground.vision.shapes import grow

_VISIBLE = 0.7  # MediaPipe's visibility
_PLAUSIBLE = 0.8  # the share of a pose's visible joints that must lie on its person
_PART_SIZE = 0.06  # of the square root of a person's area


class Part(NamedTuple):
    """A head or a palm; one that `is_seen` is false for may or may not be near that point."""

    kind: int  # an index of `PARTS`
    point: Floats
    radius: float
    is_seen: bool


class Photo(NamedTuple):
    """`people` is as in `Label`; `posed` lists the numbers of those whose `parts` are known."""

    pixels: Pixels
    people: Pixels
    parts: list[Part]
    posed: list[int]


def load_photo(path: Path, label_file: Path) -> Photo:
    pixels = read_photo(path)
    is_mask = label_file == own_mask(path)
    label = _from_mask(label_file, pixels) if is_mask else read_label(label_file)
    parts = []
    posed = []
    for number, landmarks in enumerate(label.landmarks, 1):
        if np.isfinite(landmarks).any() and (found := _parts(landmarks, label.people == number)):
            parts += found
            posed.append(number)
    return Photo(pixels, label.people, parts, posed)


def _from_mask(path: Path, pixels: Pixels) -> Label:
    mask = read_photo(path)[..., 0] > 127
    if mask.shape != pixels.shape[:2]:
        raise InputError(f"{path}: is not the size of its photo; resize it.")
    people = np.minimum(cv2.connectedComponents(mask.view(np.uint8))[1], UNSURE).astype(np.uint8)
    return Label(people, np.zeros_like(mask), np.zeros((0, LANDMARKS, 3), np.float32))


def _parts(landmarks: Floats, person: Mask) -> list[Part]:
    """The head and palms, or nothing if the pose does not fit the person."""
    near = grow(person, 4)

    def is_on_person(point: Floats) -> bool:
        x, y = point[:2].round().astype(int)
        return 0 <= y < len(near) and 0 <= x < near.shape[1] and bool(near[y, x])

    joints = landmarks[: PALMS[0]]
    visible = [is_on_person(joint) for joint in joints[FACE.stop :] if joint[2] > _VISIBLE]
    head = joints[FACE].mean(0)
    if not visible or np.mean(visible) < _PLAUSIBLE:
        return []
    palms = [
        landmarks[palm] if np.isfinite(landmarks[palm, 0]) else joints[hand].mean(0)
        for palm, hand in zip(PALMS, HAND_JOINTS, strict=True)
    ]
    radius = _PART_SIZE * float(np.sqrt(np.count_nonzero(person)))
    return [
        Part(kind, point[:2], radius, bool(point[2] > _VISIBLE and is_on_person(point)))
        for kind, point in enumerate([head, *palms])
    ]
