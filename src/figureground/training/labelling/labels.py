"""What is known of the people in one photo, and the folder that keeps it."""

import hashlib
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from figureground._core.archive import read_archive, write_archive
from figureground._core.types import Floats, Mask, Pixels
from figureground.media import read_image

UNSURE = 255
LONGEST_SIDE = 640  # pixels
_KIND = "photo label"
_VERSION = 1


class Label(NamedTuple):
    """A photo's label, at the size that `read_photo` gives.

    Attributes
    ----------
    people
        uint8 (H, W): 0 for background, 1 to N for each person with what they hold, or `UNSURE`.
    things
        bool (H, W): the pixels of `people` that are held or worn things.
    landmarks
        float32 (N, 35, 3): x, y and visibility of MediaPipe's 33 joints, then of the left and the
        right palm. NaN where none was found.
    """

    people: Pixels
    things: Mask
    landmarks: Floats


def read_photo(path: Path) -> Pixels:
    """A photo, no larger than labelling and training need."""
    photo = read_image(path)
    scale = LONGEST_SIDE / max(photo.shape)
    if scale >= 1:
        return photo
    size = [max(1, round(side * scale)) for side in photo.shape[1::-1]]
    return cv2.resize(photo, size, interpolation=cv2.INTER_AREA)


def label_path(folder: Path, photo: Path) -> Path:
    """Named after the photo's content, so that it survives a move and never outlives an edit."""
    return folder / f"{hashlib.sha256(photo.read_bytes()).hexdigest()[:24]}.npz"


def own_mask(photo: Path) -> Path:
    """Where a mask lies that takes the place of a photo's label."""
    return photo.with_name(f"{photo.stem}_mask.png")


def write_label(path: Path, label: Label) -> None:
    write_archive(path, _KIND, _VERSION, {}, label._asdict())


def read_label(path: Path) -> Label:
    arrays = read_archive(path, _KIND, _VERSION)[1]
    return Label(arrays["people"], arrays["things"], arrays["landmarks"].astype(np.float32))
